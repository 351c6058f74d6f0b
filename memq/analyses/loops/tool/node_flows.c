#include "memq/analyses/loops/tool/node_flows.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"

#define STATE LOOPS_STATE

// Returns 0 when there are too many.
static uint32_t find(uint32_t producer, uint32_t consumer) {
    uint64_t key = (uint64_t)(consumer + 1) << 32 | producer;
    uint32_t id = map_get(&STATE->flows, key);
    if (id) return id;
    if (NODE_FLOW_COUNT > MAX_NODE_FLOWS) {
        STATE->notices |= LOOPS_FLOWS_FULL;
        return 0;
    }
    struct node_flow flow = {.producer = producer, .consumer = consumer};
    return *map_at(&STATE->flows, key) = arena_append(REGION_LOOP_FLOWS, &flow, sizeof flow);
}

// The flows of omitted calls count for their nearest caller that has a row.
static uint32_t with_row(uint32_t node) {
    return context_is_omitted(&CONTEXTS[node]) ? CONTEXTS[node].parent : node;
}

void node_flows_cache(uint64_t written, uint32_t consumer) {
    uint32_t id = find(with_row(ACCESSORS[accessor_at(written)].node), with_row(consumer));
    *node_flows_slot(written, consumer) =
        (struct cached_flow){cache_key(accessor_at(written), consumer), &NODE_FLOWS[id].bytes};
}
