// Records heap blocks, and finds them by address.
//
// They are in no layer of the address map, which is too slow for millions of changes a second. A hash table
// of the collector's own finds their slots.
#pragma once

#include "memq/native/channel.h"
#include "memq/recording/heap/write/event.h"

// A block that realloc has. Its address may already be another thread's.
struct moving_block {
    uint32_t slot;  // or 0, if it was never recorded
    uint64_t usable_size;
    bool is_moving;
};

// Fetches into the cache what events that are soon to come will need: first for the one, then for the other.
void blocks_prefetch(uint64_t later_address, uint64_t sooner_address);

void blocks_allocate(struct heap_event at, const struct event *event);
void blocks_free(struct heap_event at, const struct event *event);
void blocks_begin_move(struct moving_block *moving, const struct event *event);
void blocks_end_move(struct heap_event at, struct moving_block *moving, const struct event *event);
void blocks_cancel_move(struct moving_block *moving);

// The block that holds `address`, or NULL.
struct object *blocks_around(uint64_t address);

// For the channel of a forked child.
void blocks_fill_filter(void);
