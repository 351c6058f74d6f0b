// Tells the analyses that keep a shadow of their own when memory gets its contents other than by a store.
#pragma once

#include "memq/recording/arena/basics.h"

struct contents_observer {
    // The bytes have no past: they are a new block, mapping or stack, or what one grew by. They may be none,
    // or terabytes that are never touched.
    void (*on_renewed)(uint64_t start, uint64_t end);
    // realloc or mremap carried bytes over to a place that was just renewed, and does not overlap the old.
    // Both addresses are multiples of 16.
    void (*on_moved)(uint64_t to, uint64_t from, uint64_t size);
    struct contents_observer *next;
};

extern struct contents_observer *contents_observers;

// `observer` must last.
void contents_observe(struct contents_observer *observer);

hot_inline void contents_renewed(uint64_t start, uint64_t end) {
    for (struct contents_observer *each = contents_observers; unlikely(each); each = each->next)
        each->on_renewed(start, end);
}

// `old_size` bytes at `from` have become `size` bytes at `to`, which may be the same place.
void contents_resized(uint64_t to, uint64_t size, uint64_t from, uint64_t old_size);
