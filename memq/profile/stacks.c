#include "memq/profile/stacks.h"

#include "memq/profile/profile.h"

enum { MAX_LIMIT = 500 };  // Valgrind's, for --num-callers

void stacks_init(uint32_t limit) {
    PROFILE->stacks.limit = min_u64(limit, MAX_LIMIT);
    arena_extend(REGION_STACKS, sizeof(struct stack));
    arena_extend(REGION_PATHS, (PATH_EMPTY + 1) * sizeof(struct path));
}

// A place in the walk from the innermost call outwards.
struct cursor {
    const struct context *context;
    struct frame *frame;
};

// Returns the location of the next call, or 0. The first frame of a stack, and the sentinel under it, were
// called from nowhere; but a signal's handler goes on into the code that it interrupted.
hot_inline uint32_t next_call(struct cursor *cursor) {
    if (likely(cursor->frame->location)) return cursor->frame--->location;
    const struct context *handler = cursor->context;
    if (!handler->interrupted) return 0;
    *cursor = (struct cursor){handler->interrupted, handler->interrupted->top};
    return handler->interruption.location;
}

static bool path_has(uint32_t path, uint32_t location) {
    while (path != PATH_EMPTY && PATHS[path].location != location) path = PATHS[path].parent;
    return path != PATH_EMPTY;
}

static uint32_t extend(uint32_t path, uint32_t location) {
    uint64_t *id = map_at(&PROFILE->stacks.paths, (uint64_t)path << 32 | location);
    if (unlikely(!*id))
        *id = path_has(path, location)
                  ? path
                  : arena_append(REGION_PATHS, &(struct path){path, location}, sizeof *PATHS);
    return *id;
}

// The path of all the calls that are left. It recurses once for each nested signal handler.
static uint32_t path_from(struct cursor cursor) {  // NOLINT(misc-no-recursion)
    struct frame *innermost = cursor.frame;
    while (cursor.frame->path == PATH_UNKNOWN && cursor.frame->location) cursor.frame--;
    struct frame *frame = cursor.frame;
    uint32_t path = frame->path;
    if (path == PATH_UNKNOWN) {
        uint32_t interrupted_at = next_call(&cursor);
        path = interrupted_at ? extend(path_from(cursor), interrupted_at) : PATH_EMPTY;
    }
    while (frame++ < innermost) frame->path = path = extend(path, frame->location);
    return path;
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

uint32_t stacks_current(uint32_t innermost) {
    uint32_t locations[MAX_LIMIT], limit = PROFILE->stacks.limit, exact = limit ? limit : STACK_EXACT_DEPTH;
    struct stack key = {.locations = locations, .depth = 1, .outer = PATH_EMPTY};
    struct cursor cursor = {PROFILE->calls.running, PROFILE->calls.top};
    uint64_t hash = locations[0] = innermost;
    while (key.depth < exact && (locations[key.depth] = next_call(&cursor)))
        hash = (hash << 13 | hash >> 51) + hash + locations[key.depth++];
    if (key.depth == exact && unlikely(limit)) {
        key.is_cut = next_call(&cursor);
    } else if (key.depth == exact) {
        key.outer = path_from(cursor);
        hash += (uint64_t)key.outer << 32;
    }

    for (;; hash = hash_mix(hash, key.depth)) {
        uint64_t *id = map_at(&PROFILE->stacks.by_hash, hash | 1ULL << 63);
        if (unlikely(!*id)) *id = add_stack(key);
        if (likely(matches(&STACKS[*id], &key))) return *id;
    }
}
