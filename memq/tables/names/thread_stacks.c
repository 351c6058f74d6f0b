#include "memq/tables/names/thread_stacks.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/run/threads.h"

enum { MAX_DEPTH = 10000 };

static ARRAY(struct thread_stack) by_thread;
static ARRAY(uint32_t) calls;  // of all threads, in turn

// The function of the code at `address`, if that has run; else 0.
static uint32_t function_at(uint64_t address) {
    for (const struct basic_block *bb = BASIC_BLOCKS + BASIC_BLOCK_COUNT; --bb > BASIC_BLOCKS;) {
        uint64_t end = bb->address;
        for (uint32_t i = 0; end <= address && i < bb->instruction_count; i++)
            end += LENGTHS[bb->first_length + i];
        if (bb->address <= address && address < end) return bb->function;
    }
    return 0;
}

// Between a call or a jump and the opening of the next frame, the thread is not in the top frame's function.
static uint32_t innermost_function(const struct thread *thread, const struct frame *top) {
    if (!thread->pending_call) return top->edge ? top->edge->callee - FUNCTIONS : 0;
    uint32_t function = function_at(thread->address);
    return FUNCTIONS[function].kind == FUNCTION_STUB ? 0 : function;
}

// A signal's handler goes on into the code that it interrupted.
static bool add_calls(const struct shadow_stack *shadow_stack, const struct frame *frame, size_t limit) {
    while (calls.count < limit) {
        uint32_t location = frame->location;
        if (location) {
            frame--;
        } else if (shadow_stack->interrupted && (location = shadow_stack->interruption.location)) {
            shadow_stack = shadow_stack->interrupted;
            frame = shadow_stack->top;
        } else {
            break;
        }
        if (!ARRAY_PUSH(&calls, location)) return false;
    }
    return true;
}

static bool read_stack(uint32_t id, struct thread_stack *stack) {
    const struct thread *thread = &THREADS[id];
    const struct shadow_stack *shadow_stack = id == NOW->thread ? CALLS->running : thread->shadow_stack;
    if (thread->has_ended || !thread->address || !shadow_stack) return true;
    const struct frame *top = id == NOW->thread ? CALLS->top : shadow_stack->top;
    struct location here = {.address = thread->address, .function = innermost_function(thread, top)};
    if (here.function && !names_describe(&here, &stack->innermost)) return false;
    size_t first = calls.count;
    const struct location *pending = &LOCATIONS[thread->pending_call];
    bool has_left = thread->pending_call && (!pending->is_jump || pending->function != here.function);
    if (has_left && !ARRAY_PUSH(&calls, thread->pending_call)) return false;
    if (!add_calls(shadow_stack, top, first + MAX_DEPTH)) return false;
    stack->callers.depth = calls.count - first;
    return true;
}

bool thread_stacks_update(const struct snapshot *snapshot) {
    by_thread.count = calls.count = 0;
    if (snapshot->is_torn || (snapshot->state != RUN_RUNNING && snapshot->state != RUN_KILLED)) return true;
    for (uint32_t id = 0; id < THREAD_COUNT; id++) {
        struct thread_stack stack = {0};
        if (!read_stack(id, &stack) || !ARRAY_PUSH(&by_thread, stack)) return false;
    }
    for (size_t id = 0, first = 0; calls.count && id < by_thread.count; id++) {
        by_thread.items[id].callers.locations = calls.items + first;
        first += by_thread.items[id].callers.depth;
    }
    return true;
}

const struct thread_stack *thread_stacks_of(uint64_t thread) {
    const struct thread_stack *stack = thread < by_thread.count ? &by_thread.items[thread] : NULL;
    return stack && (stack->innermost.count || stack->callers.depth) ? stack : NULL;
}

uint32_t thread_stacks_id(const struct stack *callers) {
    size_t thread = ((uintptr_t)callers - (uintptr_t)by_thread.items) / sizeof *by_thread.items;
    return thread < by_thread.count ? THREAD_STACK_IDS + thread : 0;
}
