// Counts the bytes that one node of the tree writes and another reads.
#pragma once

#include "memq/analyses/loops/tool/caches.h"

// The only place where the flow from the write at `written` can be cached.
hot_inline struct cached_flow *node_flows_slot(uint64_t written, uint32_t consumer) {
    return &CACHES->flows[cache_hash(accessor_at(written), consumer) % FLOW_CACHE_SIZE];
}

hot_inline bool node_flows_has(const struct cached_flow *slot, uint64_t written, uint32_t consumer) {
    return likely(slot->key == cache_key(accessor_at(written), consumer));
}

// Puts that flow into its slot.
void node_flows_cache(uint64_t written, uint32_t consumer);

hot_inline void node_flows_add(uint64_t written, uint32_t consumer, uint64_t size) {
    const struct cached_flow *slot = node_flows_slot(written, consumer);
    if (!node_flows_has(slot, written, consumer)) node_flows_cache(written, consumer);
    *slot->bytes += size;
}
