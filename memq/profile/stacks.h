// Call stacks, each stored once. They come from the open frames, with no unwinding.
#ifndef MEMQ_PROFILE_STACKS_H
#define MEMQ_PROFILE_STACKS_H

#include "memq/profile/arena.h"
#include "memq/profile/map.h"

#define STACKS REGION(struct stack, REGION_STACKS)
#define STACK_COUNT REGION_LENGTH(struct stack, REGION_STACKS)

struct stack {
    const uint32_t *locations;  // innermost first
    uint32_t depth;
    uint32_t site;  // the last one made with this stack
};

struct stacks {
    struct map by_hash;
    uint32_t max_depth;
};

void stacks_init(uint32_t max_depth);

// The running thread's stack, with the location `innermost` on top.
uint32_t stacks_current(uint32_t innermost);

#endif
