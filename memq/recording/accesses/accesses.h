// The accesses module: what the program's instructions read and wrote. This is the header for readers.
// Translated code feeds it through write/record.h.
#pragma once

#include "memq/recording/accesses/pairs.h"
#include "memq/recording/heap/objects.h"

#define ACCESSES ROOT(struct accesses, REGION_ACCESSES)
#define NOW (&ACCESSES->now)
#define TALLY (&ACCESSES->tally)
#define PAIRS (&ACCESSES->pairs)

// Valgrind runs one thread at a time.
struct now {
    uint64_t clock;  // instructions executed; while the program's code runs, the true figure is in a register
    uint32_t thread;
};

// See write/accounting.h.
struct tally {
    struct counts settled;
    uint64_t settled_at;
    uint64_t full_scans;
    // Each block marks its card as it runs, so that settling visits only those. Marking costs a store, so
    // it starts only in programs that settle often.
    bool uses_cards;
    bool is_counting_off;
};

struct accesses {
    struct now now;
    struct tally tally;
    struct pairs pairs;
};

// The executions of a basic block for which its accesses count.
uint64_t accesses_counted_executions(uint32_t id);

// Adds the hits that open windows have not yet given to `object`.
void accesses_add_pending(const struct object *object, struct counts *counts);
