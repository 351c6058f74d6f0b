// Where a stack has the frames of calls that returned. A coroutine's stack is part of a block or a
// mapping, which the leak scan reads; but what such frames held is out of the program's reach.
#ifndef MEMQ_TABLES_DEAD_FRAMES_H
#define MEMQ_TABLES_DEAD_FRAMES_H

#include "memq/common/array.h"
#include "memq/profile/basics.h"

struct dead_frames {
    ARRAY(struct span) spans;  // sorted and disjoint
};

// False when memory runs out.
bool dead_frames_find(struct dead_frames *dead);

// Zeroes them in a copy of the program's memory at [start, end).
void dead_frames_blank(const struct dead_frames *dead, char *copy, uint64_t start, uint64_t end);

#endif
