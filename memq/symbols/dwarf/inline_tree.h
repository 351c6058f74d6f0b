// One unit's functions and the calls that were inlined into them, indexed by address. It names none of them.
//
// dwarf_getscopes walks the unit for each address, which in a Rust program takes 30 times as long.
#pragma once

#include "memq/symbols/dwarf/dies.h"
#include "memq/symbols/elf/code_map.h"

#define NO_INSTANCE UINT32_MAX

struct source_function;

// A copy of a function's code: inlined into its parent, or standing alone.
struct instance {
    Dwarf_Die die;
    uint32_t parent;  // NO_INSTANCE when it stands alone
    uint32_t call_file;
    uint32_t call_line;
    uint32_t machine_function;         // whose entry it starts at, or BINARY_NO_FUNCTION
    struct source_function *function;  // the caller's to fill in
};

struct instance_span {
    uint64_t start;  // it ends where the next starts
    uint32_t instance;
};

struct inline_tree {
    ARRAY(struct instance) instances;
    ARRAY(struct instance_span) spans;
};

// False when memory runs out.
bool inline_tree_init(struct inline_tree *tree, Dwarf_Die *unit, const struct code_map *code);
void inline_tree_deinit(struct inline_tree *tree);

// The innermost instance that holds `address`, or NULL.
struct instance *inline_tree_instance_at(const struct inline_tree *tree, uint64_t address);

// The outermost one, which is not inlined; or NULL.
struct instance *inline_tree_function_at(const struct inline_tree *tree, uint64_t address);

// What `instance` is inlined into, or NULL.
struct instance *inline_tree_parent(const struct inline_tree *tree, const struct instance *instance);
