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

// The same, at the head of the position's loop.
void levels_pass(uint64_t position, uint64_t sp, uint64_t clock);

// Takes up the running stack's ladder, for an access that no code announces.
void levels_resume(uint64_t clock);

// The height of the innermost open level that had begun by `tick`.
uint32_t levels_search(uint64_t tick);

// That level, given a guess at its height, which is corrected.
hot_inline struct level *levels_holding(uint64_t tick, uint16_t *guess) {
    const struct ladder *ladder = LOOPS_STATE->ladder;
    struct level *level = &ladder->levels[min_u64(*guess, ladder->height)];
    if (likely(tick - level->began < level[1].began - level->began)) return level;
    uint32_t height = levels_search(tick);
    *guess = height;
    return &ladder->levels[height];
}

// Whether `tick`, which lies within a loop's entry, is at least `distance` passes ago.
hot_inline bool level_is_past(const struct level *level, uint64_t tick, uint64_t distance) {
    return distance < level->passes && distance <= MAX_DISTANCE &&
           tick < level->history[(level->passes - distance) & (level->history_size - 1)];
}

// How many passes ago `tick` was, in an earlier one; at most MAX_DISTANCE.
uint32_t level_distance(const struct level *level, uint64_t tick);

#endif
