// Which threads use which bytes of a cache line.
//
// Valgrind runs one thread at a time, and for long. So a line holds the record of the last thread to use it,
// and only a change of thread needs a look-up.
#pragma once

#include "memq/analyses/flow/tool/shadow.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/run/threads.h"

hot_inline bool sharing_has_threads(void) {
    return ARENA->used[REGION_THREADS] > (MAIN_THREAD + 1) * sizeof *THREADS;
}

// Whether an access by the running thread needs only sharing_mark.
hot_inline bool sharing_is_settled(const struct cache_line *line) {
    return line->use.thread == NOW->thread && (line->use.accesses == STEADY_END || !sharing_has_threads());
}

hot_inline void sharing_mark(struct cache_line *line, uint64_t mask, enum direction direction) {
    line->use.used |= mask;
    if (direction == READ) return;
    line->use.written |= mask;
    line->use.writes++;
}

// Whether it needs only sharing_mark and sharing_count.
hot_inline bool sharing_is_routine(const struct cache_line *line) {
    unsigned accesses = line->use.accesses;
    return line->use.thread == NOW->thread && accesses && accesses != STEADY_START &&
           accesses != STEADY_END - 1;
}

hot_inline void sharing_count(struct line_use *use, uint64_t mask, enum direction direction) {
    if (use->accesses == STEADY_END) return;
    if (use->accesses >= STEADY_START) use->steady[direction] |= mask;
    use->accesses++;
}

// Records an access within one line, which `access_site` made and is charged to `function`.
void sharing_record(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                    uint32_t access_site, uint32_t function);
