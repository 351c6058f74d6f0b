// Counts the bytes that one node of the tree writes and another reads.
//
// From a read to its counter is a chain of three loads, each of which tends to miss the cache. So reads are
// queued, and each link of the chain is followed for the whole queue at once, with the misses overlapping.
#pragma once

#include "memq/analyses/loops/state.h"

extern struct read_queue {
    uint64_t count;
    struct queued_read {
        uint32_t producer;  // an accessor until the queue is drained, then a node
        uint32_t consumer, size, flow;
    } reads[QUEUE_LENGTH];
} read_queue;

hot_inline bool node_flows_is_full(void) { return read_queue.count == QUEUE_LENGTH; }

// The queue must not be full.
hot_inline void node_flows_queue(uint64_t written, uint32_t consumer, uint32_t size) {
    struct queued_read *read = &read_queue.reads[read_queue.count++];
    read->producer = accessor_at(written);
    read->consumer = consumer;
    read->size = size;
}

void node_flows_drain(void);
