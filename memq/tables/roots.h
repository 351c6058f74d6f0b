// Where a leak scan starts: the program's globals, stacks, registers and writable mappings, as in Memcheck.
#ifndef MEMQ_TABLES_ROOTS_H
#define MEMQ_TABLES_ROOTS_H

#include "memq/reach/reach.h"
#include "memq/tables/instant.h"
#include "memq/tables/keys.h"

// What a root is part of: an object, or else a thread's stack or registers, or else the brk area.
struct root_owner {
    const struct object *object;
    uint32_t thread;
};

struct roots {
    ARRAY(struct reach_root) roots;  // those with the most telling names first
    size_t
        global_count;  // at their start; a stale word on a stack must not hide the global that holds a block
    ARRAY(struct root_owner) owners;
    ARRAY(struct reach_mapping) files;
};

// False when memory runs out.
bool roots_find(struct roots *roots);
void roots_deinit(struct roots *roots);

// Names a position in a root, in text for sqlite3_free. Needs the names lock, as under a hold.
char *roots_describe(const struct roots *roots, uint32_t root, uint64_t position);

#endif
