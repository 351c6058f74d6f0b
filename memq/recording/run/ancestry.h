// What a forked child knows of the processes whose recording it took over. With it, `memq merge` can count
// their work and their blocks once.
#pragma once

#include "memq/recording/arena/basics.h"

// A run, as it was at the fork that led to this one.
struct ancestor {
    uint64_t run_id;
    uint64_t instructions;
    uint64_t last_object_id;
};

struct ancestry {
    const struct ancestor *ancestors;  // the parent is the last
    uint32_t ancestor_count;
    const void *parent_tables;  // at the fork, as a SQLite database in zstd; NULL if the parent gave none
    uint64_t parent_tables_size;
};
