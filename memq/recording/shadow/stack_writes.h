// When each word of a stack was last written.
//
// A frame's unused slots keep what earlier frames left there, and so does a stack that is out of use. The
// leak scan must not take that for pointers. So time is counted in generations, which change at each call and
// each switch of stacks. A store to a stack stamps its word with the present one, and a word whose stamp is
// older than its frame is stale.
//
// Stamps are kept in a small table, where distant addresses share an entry. That can only make a stale word
// look fresh.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/arena/ranges.h"

enum {
    STAMP_TABLE_SIZE = 2 << 20,
    // Translated code finds the entry of one address, and stamps words up to this far away relative to it.
    STAMP_REACH = 4096,
    // Threads' stacks lie 8 MiB apart. Each such step moves 64 KiB in the table, so their tops share nothing.
    STAMP_STEP_LOG2 = 23,
    STAMP_SHIFT_LOG2 = 16,
};

struct stack_writes {
    uint64_t generation;
    struct ranges retired;  // stacks that are out of use, with the generation in which they were left
    uint64_t margin_below[STAMP_REACH / sizeof(uint64_t)];
    uint64_t stamps[(STAMP_TABLE_SIZE + STAMP_REACH) / sizeof(uint64_t)];
};

#define STACK_WRITES ROOT(struct stack_writes, REGION_STACK_WRITES)

hot_inline uint64_t *stack_writes_entry(uint64_t address) {
    uint64_t offset = (address + (address >> STAMP_STEP_LOG2 << STAMP_SHIFT_LOG2)) % STAMP_TABLE_SIZE;
    return &STACK_WRITES->stamps[offset / sizeof(uint64_t)];
}

// The generation of the last write to the word at `address`, or a later one.
static inline uint64_t stack_writes_latest(uint64_t address) {
    enum { WORDS = STAMP_REACH / sizeof(uint64_t) };
    return max_u64(*stack_writes_entry(address), max_u64(stack_writes_entry(address - STAMP_REACH)[WORDS],
                                                         stack_writes_entry(address + STAMP_REACH)[-WORDS]));
}
