#include "memq/recording/calls/write/imports.h"

#include "memq/recording/calls/write/activations.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"

enum { MAX_INNER_CALLS = 64 };

static bool is_interpreters(const struct frame *frame) {
    const struct function *function = &FUNCTIONS[LOCATIONS[frame->location].function];
    return function->kind == FUNCTION_INTERPRETED ? function->source->is_importer
                                                  : function->module == RUN->interpreter.module;
}

// A frame's location is in the function of the frame before it, unless it is interpreted.
static bool is_kept(const struct frame *frame) {
    return !is_interpreters(frame) || (frame->kind != FRAME_INTERPRETED && !is_interpreters(frame - 1));
}

static bool has_path(const struct frame *frame) {
    return frame->kind == FRAME_INTERPRETED && activation_of(frame)->abridged_path != PATH_UNKNOWN;
}

static uint32_t path_outside(const struct frame *last) {
    const struct frame *frame = last;
    while (frame->location && !has_path(frame)) frame--;
    uint32_t path = frame->location ? activation_of(frame)->abridged_path : PATH_EMPTY;
    for (; frame < last; frame++) {
        if (frame->location && is_kept(frame)) path = stacks_extend_path(path, frame->location);
        if (frame[1].kind == FRAME_INTERPRETED) activation_of(frame + 1)->abridged_path = path;
    }
    return path;
}

uint32_t imports_backtrace(uint32_t innermost) {
    const struct frame *frame = interpreted_frame_from(CALLS->top);
    if (!frame || !activation_of(frame)->is_importing ||
        !FUNCTIONS[LOCATIONS[innermost].function].allocator.id)
        return 0;
    uint32_t locations[MAX_INNER_CALLS];
    struct stack key = {.locations = locations, .depth = 1, .outer = PATH_EMPTY, .is_import = true};
    locations[0] = innermost;
    for (frame = CALLS->top; frame->location; frame--) {
        if (!is_kept(frame)) continue;
        if (key.depth == MAX_INNER_CALLS) return 0;
        locations[key.depth++] = frame->location;
        if (frame->kind != FRAME_INTERPRETED) continue;
        key.outer = path_outside(frame);
        break;
    }
    return stacks_intern(&key);
}
