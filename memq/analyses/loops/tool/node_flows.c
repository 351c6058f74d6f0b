#include "memq/analyses/loops/tool/node_flows.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"

#define STATE LOOPS_STATE

struct read_queue read_queue;
static uint32_t cache[ID_CACHE_SIZE];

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

static uint32_t *cache_slot(const struct queued_read *read) {
    return &cache[id_cache_slot(read->producer, read->consumer)];
}

// The flows of omitted calls count for their nearest caller that has a row.
static uint32_t with_row(uint32_t node) {
    return context_is_omitted(&CONTEXTS[node]) ? CONTEXTS[node].parent : node;
}

void node_flows_drain(void) {
    struct queued_read *reads = read_queue.reads, *end = reads + read_queue.count, *read;
    read_queue.count = 0;
    for (read = reads; read < end; read++) read->producer = ACCESSORS[read->producer].node;
    for (read = reads; CONTEXT_COUNT > CALLS->context_limit && read < end; read++)
        read->producer = with_row(read->producer), read->consumer = with_row(read->consumer);
    for (read = reads; read < end; read++) __builtin_prefetch(&NODE_FLOWS[read->flow = *cache_slot(read)]);
    for (read = reads; read < end; read++) {
        struct node_flow *flow = &NODE_FLOWS[read->flow];
        if (unlikely(!read->flow || flow->producer != read->producer || flow->consumer != read->consumer))
            flow = &NODE_FLOWS[*cache_slot(read) = find(read->producer, read->consumer)];
        flow->bytes += read->size;
    }
}
