// The accesses module: what the program's instructions read and wrote. This is the header for readers.
// Translated code feeds it through write/record.h.
#pragma once

#include "memq/recording/accesses/pairs.h"
#include "memq/recording/heap/objects.h"

#define ACCESSES ROOT(struct accesses, REGION_ACCESSES)
#define NOW (&ACCESSES->now)
#define ACCOUNTING (&ACCESSES->accounting)
#define PAIRS (&ACCESSES->pairs)

// Valgrind runs one thread at a time.
struct now {
    uint64_t clock;  // instructions executed; while the program's code runs, the true figure is in a register
    uint32_t thread;
};

// See write/accounting.h.
struct accounting {
    struct counts charged;
    uint64_t charged_at;
    uint64_t full_scans;
    // Each basic block sets a dirty flag as it runs, so that only those need be visited. That costs a store,
    // so it starts only in programs that switch threads often.
    bool uses_dirty_flags;
    bool is_counting_off;  // Then the hits of open windows count for nothing.
};

struct accesses {
    struct now now;
    struct accounting accounting;
    struct pairs pairs;
};

// The executions of a basic block for which its accesses count.
uint64_t accesses_counted_executions(uint32_t id);

// Adds the hits that open windows have not yet given to `object`.
void accesses_add_pending(const struct object *object, struct counts *counts);
