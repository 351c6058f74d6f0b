// Keeps the stack of open calls and loops, and adds the loops to the tree of contexts.
//
// Instrumented code reports only where it is, not its calls. The scopes are then matched to the frames of
// calls.h, so returns, longjmp, exceptions and switches of stack all end the loops that they leave.
#pragma once

#include "memq/analyses/loops/state.h"

// A position is a function, its innermost loop there, and whether the code is that loop's test.
static inline uint64_t position_of(uint32_t function, uint32_t loop, bool is_test) {
    return (uint64_t)function << 32 | loop << 1 | is_test;
}

// While the position and the frame are still these, instrumented code need not call scopes_move.
extern struct last_position {
    uint64_t position;
    uint64_t frame;  // calls.top
} last_position;

void scopes_init(void);

// The program runs code at `position`, with the stack pointer at `sp`.
void scopes_move(uint64_t position, uint64_t sp, uint64_t clock);

// As scopes_move, and faster at a function's entry, and after a return.
void scopes_enter(uint64_t position, uint64_t sp, uint64_t clock);
void scopes_go_on(uint64_t position, uint64_t sp, uint64_t clock);

// As scopes_move, for code that a loop jumps to only to throw, abort or exit.
void scopes_abort(uint64_t position, uint64_t sp, uint64_t clock);

// As scopes_move, at the head of the position's loop: an iteration begins.
void scopes_iterate(uint64_t position, uint64_t sp, uint64_t clock);

// Switches to the running thread's scopes. The kernel and stubs access memory without reporting a position.
void scopes_resume(uint64_t clock);

// The first marks all open loops, and the second those that had begun by `time`.
void scopes_note_system_call(void);
void scopes_note_read_accumulator(uint64_t time);

// The innermost open scope that had begun by `time`. It is defined here so that the compiler sees how few
// registers a call to it clobbers.
static __attribute__((noinline, unused)) struct scope *scopes_search(uint64_t time) {
    struct scope *low = LOOPS_STATE->stack->scopes;
    // Three loads at a time do not wait for each other. The scope above the top ends the last steps.
    for (size_t count = LOOPS_STATE->stack->depth + 1, quarter; (quarter = count / 4); count -= 3 * quarter)
        low += quarter * ((low[quarter].start <= time) + (low[2 * quarter].start <= time) +
                          (low[3 * quarter].start <= time));
    low += low[1].start <= time;
    low += low[1].start <= time;
    return low;
}

// The same, but it tries `guess` first and then corrects it. For an access to the stack, the answer tends to
// be the same distance from the top each time; for other memory, from the bottom.
hot_inline struct scope *scopes_enclosing(uint64_t time, uint16_t *guess, bool is_from_top) {
    const struct scope_stack *stack = LOOPS_STATE->stack;
    uint64_t steps = min_u64(*guess, stack->depth);
    struct scope *scope = is_from_top ? LOOPS_STATE->top - steps : stack->scopes + steps;
    if (likely(time - scope->start < scope[1].start - scope->start)) return scope;
    scope = scopes_search(time);
    *guess = is_from_top ? LOOPS_STATE->top - scope : scope - stack->scopes;
    return scope;
}
