// What calls that have returned left on a stack: below its pointer, in the unused slots of open frames, and
// all over a stack that is out of use. The leak scan reads that memory, but the program cannot reach what it
// holds.
#pragma once

#include "memq/common/array.h"
#include "memq/recording/arena/basics.h"

struct dead_frames {
    ARRAY(struct span) spans;  // sorted and disjoint
};

// False when memory runs out.
bool dead_frames_find(struct dead_frames *dead);

// Zeroes them in a copy of the program's memory at [start, end).
void dead_frames_blank(const struct dead_frames *dead, char *copy, uint64_t start, uint64_t end);
