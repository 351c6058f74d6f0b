// Finds the actor of a tap in a node.
#ifndef MEMQ_ANALYSES_LOOPS_ACTORS_H
#define MEMQ_ANALYSES_LOOPS_ACTORS_H

#include "memq/analyses/loops/state.h"

extern uint32_t actor_cache[ID_CACHE_SIZE];

// NULL unless it is cached.
hot_inline const struct actor *actors_cached(uint32_t tap, uint32_t node) {
    const struct actor *actor = &ACTORS[actor_cache[id_cache_slot(tap, node)]];
    return likely(actor->tap == tap && actor->node == node) ? actor : NULL;
}

// When there are too many, it leaves a notice, and gives the tap's actor at the root, or at last element 0.
const struct actor *actors_find(uint32_t tap, uint32_t node);

#endif
