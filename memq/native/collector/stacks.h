// Turns the frames that a thread sends into one of the arena's stacks, as the Valgrind tool would have it.
#pragma once

#include "memq/common/array.h"

struct interpreted_frame {
    uint32_t location;
    bool begins_loop;
};

// Innermost first.
typedef ARRAY(struct interpreted_frame) interpreted_frames;

// See FRAME_IS_EXACT in channel.h for what the frames are. There is one at least.
uint32_t stacks_from_frames(const uint64_t *frames, size_t count, const interpreted_frames *interpreted,
                            bool is_cut);
