#include "memq/analyses/loops/actors.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define STATE LOOPS_STATE

// With room left for each tap to have an actor outside the tree.
enum { MAX_PLACED_ACTORS = MAX_ACTORS / 4 * 3 };

uint32_t actor_cache[ID_CACHE_SIZE];

static uint32_t add_actor(uint32_t tap, uint32_t node) {
    if (ACTOR_COUNT == MAX_ACTORS) {
        loops_exhaust();
        return 0;
    }
    struct actor actor = {.tap = tap, .node = node};
    return *map_at(&STATE->actors, (uint64_t)tap << 32 | node) =
               arena_append(REGION_LOOP_ACTORS, &actor, sizeof actor);
}

const struct actor *actors_find(uint32_t tap, uint32_t node) {
    uint32_t actor = map_get(&STATE->actors, (uint64_t)tap << 32 | node);
    if (!actor && ACTOR_COUNT >= MAX_PLACED_ACTORS) {
        STATE->notices |= LOOPS_FLOWS_FULL;
        node = STATE->ladder->levels[1].node;
        actor = map_get(&STATE->actors, (uint64_t)tap << 32 | node);
    }
    return &ACTORS[actor_cache[id_cache_slot(tap, node)] = actor ? actor : add_actor(tap, node)];
}
