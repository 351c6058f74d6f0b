// Grows the calling-context tree, and keeps it within its limit.
//
// Until it is half full, every call gets a context; what an interpreter's imports took does not count against
// other calls. After that, new contexts are rationed over time, and each
// goes to the outermost open call that lacks one. As in a sampling profiler, the stacks that run the most are
// then the likeliest to be found, and code that first runs late still finds room.
#pragma once

#include "memq/recording/calls/calls.h"
#include "memq/recording/code/interpreted.h"

void contexts_init(uint32_t limit);

// For an analysis that keeps contexts' ids of its own: no open frame will be given another, so the tree fills
// in the order of first calls.
void contexts_pin(void);

// Gives the instructions since the last charge to the innermost frame's context. The difference may be
// negative, where a stub's instructions go to the function that it led to.
hot_inline void contexts_charge(uint64_t clock) {
    CONTEXTS[CALLS->top->context].instructions += clock - CALLS->charged_at;
    CALLS->charged_at = clock;
}

// A function's own instructions are counted by its basic blocks, but an interpreted one has none. So while it
// lacks a context, it is charged whenever its frame is about to stop being the innermost.
hot_inline void contexts_charge_interpreted(uint64_t clock) {
    const struct frame *frame = CALLS->top;
    if (frame->kind != FRAME_INTERPRETED || likely(!context_is_omitted(&CONTEXTS[frame->context]))) return;
    frame->interpreted->source->omitted_instructions += clock - CALLS->charged_at;
    contexts_charge(clock);
}

// Whether the running code has lost its frame, and has made no call since: see calls_depart.
hot_inline bool contexts_is_between_frames(void) {
    return CALLS->left_context && CALLS->left_at == CALLS->charged_at;
}

hot_inline uint32_t contexts_running(void) {
    return unlikely(contexts_is_between_frames()) ? CALLS->left_context : CALLS->top->context;
}

// The context for a call from the innermost frame.
uint32_t contexts_for_call(uint32_t function, uint64_t clock);

// Settles the edge's recent calls, and makes it count the next ones for such a context.
void contexts_prepare_edge(struct edge *edge, uint64_t clock);

// The context of a loop within `parent`, or 0 if there is no room.
uint32_t contexts_for_loop(uint32_t parent, uint32_t loop);

// From now on, the innermost frame's code and its calls count for `context`.
hot_inline void contexts_move(uint32_t context, uint64_t clock) {
    contexts_charge(clock);
    CALLS->top->context = context;
}

// Gives the open frames the contexts that they lack, if any are due. Code that makes no calls needs this.
void contexts_sample(uint64_t clock);

// The same whether due or not, while there is room.
void contexts_complete(uint64_t clock);

// The running shadow stack is new, or last ran in another thread. Gives its frames contexts in this one.
void contexts_adopt_stack(uint64_t clock);

// Returns the context to count it for.
struct context *contexts_note_omitted_allocation(uint64_t size);

hot_inline void contexts_note_allocation(uint64_t size) {
    struct context *context = &CONTEXTS[CALLS->top->context];
    if (unlikely(context_is_omitted(context))) context = contexts_note_omitted_allocation(size);
    context->allocs++;
    context->allocated_bytes += size;
}
