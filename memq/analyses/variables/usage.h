// The touches, added up by variable and by field.
#pragma once

#include "memq/analyses/variables/answers.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/base/snapshot.h"

// All the copies of one variable: inlined ones, and those in several units.
struct variable_row {
    uint32_t id, module;
    struct data_variable source;
    struct counts counts;
};

struct variable_access {
    uint32_t variable_id, function_id, place_id;
    struct counts counts;
};

// All the types that have one name and one layout.
struct type_row {
    uint32_t id;
    const struct data_type *source;
    uint32_t first_field;
    uint32_t site_id;        // that had the most elements live; 0 if it is on no heap
    uint64_t site_elements;  // how many
    uint64_t peak_elements;  // of all its sites, when the heap peaked
};

struct field_row {
    uint32_t type_id;
    const struct data_type *type;
    struct data_field source;
    struct counts counts;
    uint64_t copying_reads;  // by code that moves or copies whole objects
    bool must_stay;          // nothing reads it here, yet the program cannot drop it
};

struct field_access {
    uint32_t field;  // an index
    uint32_t site_id, function_id, place_id;
    struct counts counts;
};

struct line_accesses {
    ARRAY(struct variable_access) variables;
    ARRAY(struct field_access) fields;
    struct key_index variable_index, field_index;
};

struct usage {
    ARRAY(struct variable_row) variables;
    ARRAY(struct type_row) types;
    ARRAY(struct field_row) fields;
    struct line_accesses accesses;
    struct line_accesses inlined;  // those of inlined library code again, at the program's own lines
};

// A struct usage. It is empty while the analysis is off.
extern struct derived derived_usage;
