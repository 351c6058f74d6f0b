// The live elements of every type at one instant: where they lie, and which of a block's are in use.
#pragma once

#include "memq/common/array.h"
#include "memq/tables/base/snapshot.h"
#include "memq/tables/data/elements.h"

struct typed_global {
    uint64_t address, size;
    const struct data_type *type;  // of its elements
};

struct typed_memory {
    ARRAY(struct site_elements) sites;   // by id; only those with live blocks have a type
    ARRAY(struct typed_global) globals;  // by address
};

// NULL after failing `scan`, which also happens when the program's memory cannot be read.
const struct typed_memory *typed_memory_get(const struct snapshot *snapshot, struct picoql_scan *scan);

// The elements of a live block, less the spare capacity of a vector. False after failing `scan`.
bool typed_block_elements(const struct typed_memory *memory, const struct snapshot *snapshot,
                          struct picoql_scan *scan, const struct object *block, struct element_run *run);

struct element_run typed_global_elements(const struct typed_global *global);

// False for an element of an array to which nothing has been written, so that it holds no value yet.
bool typed_element_is_set(const struct site_elements *elements, const struct object *block, uint64_t address);
