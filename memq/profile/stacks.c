#include "memq/profile/stacks.h"

#include "memq/profile/profile.h"

void stacks_init(uint32_t max_depth) {
    PROFILE->stacks.max_depth = max_depth;
    arena_extend(REGION_STACKS, sizeof(struct stack));
}

static uint32_t add_stack(uint32_t innermost, uint32_t depth) {
    uint32_t *locations = arena_allocate(depth * sizeof *locations);
    locations[0] = innermost;
    for (uint32_t i = 1; i < depth; i++) locations[i] = (PROFILE->calls.top + 1 - i)->location;
    return arena_append(REGION_STACKS, &(struct stack){.locations = locations, .depth = depth},
                        sizeof *STACKS);
}

static bool is_current(const struct stack *stack, uint32_t innermost, uint32_t depth) {
    if (stack->depth != depth) return false;
    uint32_t difference = stack->locations[0] ^ innermost;
    const struct frame *frame = PROFILE->calls.top;
    for (uint32_t i = 1; i < depth; i++) difference |= stack->locations[i] ^ frame--->location;
    return !difference;
}

uint32_t stacks_current(uint32_t innermost) {
    // The first frame of a stack, and the sentinel under it, were called from nowhere.
    uint64_t hash = innermost;
    uint32_t depth = 1, max_depth = PROFILE->stacks.max_depth;
    for (const struct frame *frame = PROFILE->calls.top; depth < max_depth && frame->location;
         frame--, depth++)
        hash = (hash << 13 | hash >> 51) + hash + frame->location;

    for (;; hash = hash_mix(hash, depth)) {
        uint64_t *id = map_at(&PROFILE->stacks.by_hash, hash | 1ULL << 63);
        if (unlikely(!*id)) *id = add_stack(innermost, depth);
        if (likely(is_current(&STACKS[*id], innermost, depth))) return *id;
    }
}
