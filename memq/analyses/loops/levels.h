// Follows the program through its calls and loops, and grows the tree.
//
// Calls are not reported here. Code says where it is, and the levels are brought into line with the frames
// of calls.h, so returns, longjmp, exceptions and switches of stack all end the loops that they leave.
#ifndef MEMQ_ANALYSES_LOOPS_LEVELS_H
#define MEMQ_ANALYSES_LOOPS_LEVELS_H

#include "memq/analyses/loops/state.h"

// A position is a function, its innermost loop there, and whether the code is that loop's test.
static inline uint64_t position_of(uint32_t function, uint32_t loop, bool is_test) {
    return (uint64_t)function << 32 | loop << 1 | is_test;
}

// While both of these still hold, there is no need to call levels_move.
extern struct levels_seen {
    uint64_t position;
    uint64_t frame;  // calls.top
} levels_seen;

void levels_init(uint32_t max_nodes);

// The program runs code at `position`, with the stack pointer at `sp`.
void levels_move(uint64_t position, uint64_t sp, uint64_t clock);

// The same, where a loop is left to throw, abort or exit.
void levels_abort(uint64_t position, uint64_t sp, uint64_t clock);

// The same, at the head of the position's loop.
void levels_pass(uint64_t position, uint64_t sp, uint64_t clock);

// Takes up the running stack's ladder, for the accesses of the kernel and of stubs, which no code announces.
void levels_resume(uint64_t clock);

// Each tells the open loops; the second, those that had begun by `stamp`.
void levels_note_system_call(void);
void levels_note_read_accumulator(uint64_t stamp);

// The innermost open level that had begun by `stamp`. It is here so that the compiler sees how
// few registers a call to it disturbs.
static __attribute__((noinline, unused)) struct level *levels_search(uint64_t stamp) {
    struct level *low = LOOPS_STATE->ladder->levels;
    for (size_t count = LOOPS_STATE->ladder->height + 1; count > 1; count -= count / 2) {
        struct level *middle = low + count / 2;
        low = __builtin_expect_with_probability(middle->began <= stamp, true, 0.5) ? middle : low;
    }
    return low;
}

// That level, given a guess, which is corrected. What lies on the stack tends to be as far from the top each
// time, and other memory as far from the bottom.
hot_inline struct level *levels_holding(uint64_t stamp, uint16_t *guess, bool is_from_top) {
    const struct ladder *ladder = LOOPS_STATE->ladder;
    uint64_t steps = min_u64(*guess, ladder->height);
    struct level *level = is_from_top ? LOOPS_STATE->top - steps : ladder->levels + steps;
    if (likely(stamp - level->began < level[1].began - level->began)) return level;
    level = levels_search(stamp);
    *guess = is_from_top ? LOOPS_STATE->top - level : level - ladder->levels;
    return level;
}

#endif
