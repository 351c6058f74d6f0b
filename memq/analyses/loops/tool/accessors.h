// Gives each pair of data reference and tree node an accessor, whose id is small enough for the shadow.
#pragma once

#include "memq/analyses/loops/tool/caches.h"

hot_inline struct cached_accessor *accessors_slot(uint32_t ref, uint32_t node) {
    return &CACHES->accessors[cache_hash(ref, node) % ACCESSOR_CACHE_SIZE];
}

// 0 unless it is cached.
hot_inline uint32_t accessors_cached(uint32_t ref, uint32_t node) {
    const struct cached_accessor *slot = accessors_slot(ref, node);
    return likely(slot->key == cache_key(ref, node)) ? slot->id : 0;
}

// When there are too many, it leaves a notice and uses the root of the tree as the node, or at last accessor
// 0.
uint32_t accessors_find(uint32_t ref, uint32_t node);

// The first of consecutive accessors for the `members` of a series, which is known by `ref`. 0 when there are
// too many.
uint32_t accessors_find_series(uint32_t ref, uint32_t node, struct data_ref *const *members, uint32_t count);
