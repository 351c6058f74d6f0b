// Where a leak scan starts: the program's globals, stacks, registers and mappings.
#pragma once

#include "memq/reach/reach.h"
#include "memq/recording/heap/objects.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/base/snapshot.h"
#include "memq/tables/leaks/dead_frames.h"

// What a root is part of: an object, or else something of a thread's, or else the brk area.
struct root_owner {
    const struct object *object;
    uint32_t thread;
    bool is_thread_local;
};

struct roots {
    ARRAY(struct reach_root) roots;  // those with the most telling names first
    // The first so many are globals. A stale word on a stack must not hide the global that holds a block.
    size_t global_count;
    uint32_t interpreter_root;  // is empty, and stands for what an interpreter keeps with no pointer
    ARRAY(struct root_owner) owners;
    ARRAY(struct reach_mapping) files;
    uint64_t *dtvs;  // by thread: the words of the roots that stand for libc's pointers into them
    ARRAY(uint64_t) dead_blocks;  // sorted; they have the variables of ended threads, and hold nothing
    struct dead_frames dead_frames;
};

// False when memory runs out.
bool roots_find(struct roots *roots);
void roots_deinit(struct roots *roots);

// Names a position in a root, in text for sqlite3_free. Needs the names lock, as under a hold.
char *roots_describe(const struct roots *roots, uint32_t root, uint64_t position);
