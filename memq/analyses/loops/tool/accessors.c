#include "memq/analyses/loops/tool/accessors.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define STATE LOOPS_STATE

// The last quarter is kept so that each reference can still have an accessor at the root of the tree.
enum { MAX_PLACED_ACCESSORS = MAX_ACCESSORS / 4 * 3 };

static uint32_t add_accessor(uint32_t ref, uint32_t node) {
    if (ACCESSOR_COUNT == MAX_ACCESSORS) {
        loops_exhaust();
        return 0;
    }
    struct accessor accessor = {.ref = ref, .node = node};
    return *map_at(&STATE->accessors, (uint64_t)ref << 32 | node) =
               arena_append(REGION_LOOP_ACCESSORS, &accessor, sizeof accessor);
}

static uint32_t cache(uint32_t ref, uint32_t node, uint32_t id) {
    *accessors_slot(ref, node) = (struct cached_accessor){cache_key(ref, node), id};
    return id;
}

uint32_t accessors_find(uint32_t ref, uint32_t node) {
    uint32_t accessor = map_get(&STATE->accessors, (uint64_t)ref << 32 | node);
    if (!accessor && ACCESSOR_COUNT >= MAX_PLACED_ACCESSORS) {
        STATE->notices |= LOOPS_FLOWS_FULL;
        node = STATE->stack->scopes[1].node;
        accessor = map_get(&STATE->accessors, (uint64_t)ref << 32 | node);
    }
    return cache(ref, node, accessor ? accessor : add_accessor(ref, node));
}

uint32_t accessors_find_series(uint32_t ref, uint32_t node, struct data_ref *const *members, uint32_t count) {
    uint32_t first = map_get(&STATE->accessors, (uint64_t)ref << 32 | node);
    if (first || ACCESSOR_COUNT + count > MAX_PLACED_ACCESSORS) return cache(ref, node, first);
    *map_at(&STATE->accessors, (uint64_t)ref << 32 | node) = first = ACCESSOR_COUNT;
    for (uint32_t i = 0; i < count; i++)
        arena_append(REGION_LOOP_ACCESSORS, &(struct accessor){members[i] - REFS, node}, sizeof *ACCESSORS);
    return cache(ref, node, first);
}
