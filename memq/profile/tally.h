// Splits the Counts among threads and phases, at no cost per access.
//
// Blocks count their executions, and nothing else. Whenever the thread or the phase changes, what the
// blocks did since the last time is settled on the one that ran. What is not yet settled, the server finds
// by subtraction.
#ifndef MEMQ_PROFILE_TALLY_H
#define MEMQ_PROFILE_TALLY_H

#include "memq/profile/code.h"

#define CARDS REGION(uint8_t, REGION_CARDS)
#define PHASES REGION(struct phase, REGION_PHASES)
#define PHASE_COUNT REGION_LENGTH(struct phase, REGION_PHASES)

enum { BLOCKS_PER_CARD = 16, MAX_PHASES = 1000000 };

// What had happened when a phase began. It ends where the next begins.
struct phase {
    const char *name;
    uint64_t started_at;
    struct counts counts;
    uint64_t allocs, allocated_bytes;
    uint64_t peak_bytes;  // during the phase; for the last one, up to the timeline's last row
};

struct tally {
    struct counts settled;
    uint64_t settled_at;
    uint64_t full_scans;
    // Each block marks its card as it runs, so that settling visits only those. Marking costs a store, so
    // it starts only in programs that settle often.
    bool uses_cards;
    bool is_counting_off;
};

void tally_settle(void);

// Whether settling has come to cost more than translating all code again with cards would.
bool tally_wants_cards(void);

// Counts an access that its block's executions do not imply.
void tally_add(enum access_mode mode, uint64_t size);

void tally_set_counting(bool is_on);
void tally_begin_phase(const char *name);

// The executions of a block for which its accesses count.
uint64_t tally_counted_executions(uint32_t id);

#endif
