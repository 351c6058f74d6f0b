#include "memq/recording/code/stacks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

static struct map stacks;  // by a hash
static struct map paths;   // by parent and location

static bool path_has(uint32_t path, uint32_t location) {
    while (path != PATH_EMPTY && PATHS[path].location != location) path = PATHS[path].parent;
    return path != PATH_EMPTY;
}

uint32_t stacks_extend_path(uint32_t path, uint32_t location) {
    uint64_t *id = map_at(&paths, (uint64_t)path << 32 | location);
    if (unlikely(!*id))
        *id = path_has(path, location)
                  ? path
                  : arena_append(REGION_PATHS, &(struct path){path, location}, sizeof *PATHS);
    return *id;
}

// `key` has only the exact calls, and its path stands for the rest.
static uint32_t add_stack(struct stack key) {
    struct stack stack = key;
    for (uint32_t path = key.outer; path != PATH_EMPTY; path = PATHS[path].parent) stack.depth++;
    uint32_t *locations = arena_allocate(stack.depth * sizeof *locations);
    stack.locations = __builtin_memcpy(locations, key.locations, key.depth * sizeof *locations);
    for (uint32_t path = key.outer; path != PATH_EMPTY; path = PATHS[path].parent)
        locations[key.depth++] = PATHS[path].location;
    return arena_append(REGION_STACKS, &stack, sizeof stack);
}

hot_inline bool matches(const struct stack *stack, const struct stack *key) {
    if (stack->outer != key->outer || (key->outer == PATH_EMPTY && stack->depth != key->depth)) return false;
    uint32_t difference = 0;
    for (uint32_t i = 0; i < key->depth; i++) difference |= stack->locations[i] ^ key->locations[i];
    return !difference;
}

uint32_t stacks_intern(const struct stack *key) {
    uint64_t hash = (uint64_t)key->outer << 32;
    for (uint32_t i = 0; i < key->depth; i++) hash = (hash << 13 | hash >> 51) + hash + key->locations[i];
    for (;; hash = hash_mix(hash, key->depth)) {
        uint64_t *id = map_at(&stacks, hash | 1ULL << 63);
        if (unlikely(!*id)) *id = add_stack(*key);
        if (likely(matches(&STACKS[*id], key))) return *id;
    }
}
