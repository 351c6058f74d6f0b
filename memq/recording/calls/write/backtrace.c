#include "memq/recording/calls/write/backtrace.h"

#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/imports.h"
#include "memq/recording/calls/write/interpreted.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"

enum { MAX_LIMIT = 500 };  // Valgrind's, for --num-callers

// A place in the walk from the innermost call outwards.
struct cursor {
    const struct shadow_stack *shadow_stack;
    struct frame *frame;
};

// Returns the location of the next call, or 0. The first frame of a stack, and the sentinel under it, were
// called from nowhere; but a signal's handler goes on into the code that it interrupted.
hot_inline uint32_t next_call(struct cursor *cursor) {
    if (likely(cursor->frame->location)) return cursor->frame--->location;
    const struct shadow_stack *handler = cursor->shadow_stack;
    if (!handler->interrupted) return 0;
    *cursor = (struct cursor){handler->interrupted, handler->interrupted->top};
    return handler->interruption.location;
}

// The path of all the calls that are left. It recurses once for each nested signal handler.
static uint32_t path_from(struct cursor cursor) {  // NOLINT(misc-no-recursion)
    struct frame *innermost = cursor.frame;
    while (cursor.frame->path == PATH_UNKNOWN && cursor.frame->location) cursor.frame--;
    struct frame *frame = cursor.frame;
    uint32_t path = frame->path;
    if (path == PATH_UNKNOWN) {
        uint32_t interrupted_at = next_call(&cursor);
        path = interrupted_at ? stacks_extend_path(path_from(cursor), interrupted_at) : PATH_EMPTY;
    }
    while (frame++ < innermost) frame->path = path = stacks_extend_path(path, frame->location);
    return path;
}

uint32_t calls_backtrace(uint32_t innermost) {
    if (unlikely(RUN->interpreter.has_run)) {
        interpreted_update_line();
        uint32_t abridged = RUN->settings.stack_limit ? 0 : imports_backtrace(innermost);
        if (abridged) return abridged;
    }
    uint32_t limit = RUN->settings.stack_limit, exact = limit ? min_u64(limit, MAX_LIMIT) : STACK_EXACT_DEPTH;
    uint32_t locations[MAX_LIMIT], depth = 1;
    struct cursor cursor = {CALLS->running, CALLS->top};
    locations[0] = innermost;
    while (depth < exact && (locations[depth] = next_call(&cursor))) depth++;
    struct stack key = {.locations = locations, .depth = depth, .outer = PATH_EMPTY};
    if (depth == exact && unlikely(limit))
        key.is_cut = next_call(&cursor);
    else if (depth == exact)
        key.outer = path_from(cursor);
    return stacks_intern(&key);
}

bool calls_is_open(uint32_t location) {
    const struct frame *frame = CALLS->top;
    for (int i = 0; i < STACK_EXACT_DEPTH && frame->location; i++, frame--)
        if (frame->location == location) return true;
    return false;
}
