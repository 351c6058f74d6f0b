// Steps through all entries of a unit in the order of the file, and decodes none of their attributes.
//
// To reach a sibling, libdw looks up each entry's abbreviation under a lock and goes through all its
// attributes. In C++, where most entries declare members that have no code, that took most of the time to
// name the code.
#pragma once

#include "memq/common/array.h"
#include "memq/symbols/base/reader.h"
#include "memq/symbols/dwarf/dies.h"

// What the entries of one abbreviation have in common.
struct die_shape {
    Dwarf_Abbrev *abbreviation;  // NULL until one of them is met
    int tag;
    bool has_children, has_addresses, is_declaration;
    uint32_t first_step, step_count;
    uint32_t last_bytes;  // of the attributes after the last step
};

struct die_scanner {
    Dwarf_Die die;  // the present entry
    const struct die_shape *shape;
    int depth;            // 0 for a child of the unit, and less than MAX_DIE_DEPTH
    bool skips_children;  // the caller's to set, for the present entry
    bool has_failed;      // memory ran out

    struct reader rest;
    int next_depth;
    uint8_t address_size, offset_size, reference_size;
    ARRAY(struct die_shape) shapes;  // by code
    ARRAY(struct die_step) steps;
};

void die_scanner_init(struct die_scanner *scanner, Dwarf_Die *unit);

// False at the end of the unit, and where it is damaged.
bool die_scanner_next(struct die_scanner *scanner);

// Returns whether memory lasted.
bool die_scanner_finish(struct die_scanner *scanner);
