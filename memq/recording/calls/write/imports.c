#include "memq/recording/calls/write/imports.h"

#include "memq/recording/calls/write/activations.h"
#include "memq/recording/code/write/code.h"

static bool is_kept(const struct frame *frame) {
    return interpreted_import_keeps(frame->location, frame[-1].location);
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
    if (!is_importing() || !FUNCTIONS[LOCATIONS[innermost].function].allocator.id) return 0;
    uint32_t locations[IMPORT_MAX_INNER_CALLS];
    struct stack key = {.locations = locations, .depth = 1, .outer = PATH_EMPTY, .is_import = true};
    locations[0] = innermost;
    for (const struct frame *frame = CALLS->top; frame->location; frame--) {
        if (!is_kept(frame)) continue;
        if (key.depth == IMPORT_MAX_INNER_CALLS) return 0;
        locations[key.depth++] = frame->location;
        if (frame->kind != FRAME_INTERPRETED) continue;
        key.outer = path_outside(frame);
        break;
    }
    return stacks_intern(&key);
}
