// Gives each pair of data reference and tree node an accessor, whose id is small enough for the shadow.
#pragma once

#include "memq/analyses/loops/state.h"

extern uint32_t accessor_cache[ID_CACHE_SIZE];

// NULL unless it is cached.
hot_inline const struct accessor *accessors_cached(uint32_t ref, uint32_t node) {
    const struct accessor *accessor = &ACCESSORS[accessor_cache[id_cache_slot(ref, node)]];
    return likely(accessor->ref == ref && accessor->node == node) ? accessor : NULL;
}

// When there are too many, it leaves a notice and uses the root of the tree as the node, or at last accessor
// 0.
const struct accessor *accessors_find(uint32_t ref, uint32_t node);
