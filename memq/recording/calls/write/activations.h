// What memq keeps of an interpreter's frames, in an array beside each shadow stack.
#pragma once

#include "memq/recording/calls/calls.h"
#include "memq/recording/code/write/interpreted.h"

// It goes with the frame at the same depth, if that is the loop's or an interpreted one. Frames close
// unannounced, so the others are stale.
struct activation {
    uint64_t thread;
    struct interpreter_frame frame;  // for the loop's, the one that was innermost when the loop was entered
    bool is_importing;               // in this frame or an outer one
    uint32_t abridged_path;          // of the outer frames, or PATH_UNKNOWN
    union {
        struct interpreted_cursor cursor;
        struct {
            uint64_t sp;
            const struct edge *edge;
        } loop;
    };
};

hot_inline size_t depth_now(void) { return CALLS->top - CALLS->running->frames; }
hot_inline struct activation *activation_of(const struct frame *frame) {
    return &CALLS->running->activations[frame - CALLS->running->frames];
}
hot_inline struct activation *innermost(void) { return activation_of(CALLS->top); }

hot_inline bool is_importing(void) {
    const struct frame *frame = CALLS->running->frames + CALLS->running->import_depth;
    return frame <= CALLS->top && frame->kind == FRAME_INTERPRETED && activation_of(frame)->is_importing;
}
