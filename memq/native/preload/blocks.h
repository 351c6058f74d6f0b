// Tells the collector of heap blocks: of all, or with --sample of some. Call these between entry_enter and
// entry_leave.
#pragma once

#include "memq/native/preload/unwinder.h"

// Whether the next sampled byte lies in a block of `size`, for which the count has run out. Draws the next.
bool blocks_draw(uint64_t size);

// Each byte is sampled with the same small chance, and a block is recorded if any of its bytes is. An empty
// block counts as one byte.
hot_inline bool blocks_is_sampled(uint64_t size) {
    if (!recorder.sample_bytes) return true;
    size += !size;
    if (unlikely(self.until_sample <= size)) return blocks_draw(size);
    self.until_sample -= size;
    return false;
}

// For `latest_block`, where the allocator returns straight to the program.
enum { SOME_UNSAMPLED_BLOCK = 1 };

// A shortcut that needs no entry_enter: true if the block is not sampled, and has been counted.
hot_inline bool blocks_passes_over(uint64_t size) {
    if (self.until_sample <= size || !size || self.is_inside) return false;
    self.until_sample -= size;
    self.latest_block = SOME_UNSAMPLED_BLOCK;
    return true;
}

hot_inline bool blocks_may_be_recorded(const void *block) {
    return !recorder.sample_bytes ||
           unlikely(__atomic_load_n(channel_filter(recorder.channel, (uint64_t)block), __ATOMIC_RELAXED));
}

void blocks_send(enum event_kind kind, const void *block, uint64_t size, const struct call *call);

// After the allocator has returned `block`, which may be NULL.
hot_inline void blocks_allocated(const void *block, uint64_t size, const struct call *call) {
    if (unlikely(!block)) return;
    self.latest_block = ~(uint64_t)block;
    if (blocks_is_sampled(size)) blocks_send(EVENT_ALLOCATE, block, size, call);
}

// Before the allocator gets `block`.
hot_inline void blocks_freeing(const void *block) {
    if (!blocks_may_be_recorded(block)) return;
    uint8_t flags = self.latest_block == ~(uint64_t)block ? EVENT_WAS_LATEST : 0;
    rings_send(self.producer, (struct event){.kind = EVENT_FREE, .flags = flags, .address = (uint64_t)block});
}

// A realloc of a block that is not NULL. The first comes before the allocator gets it, and one of the others
// after.
struct move {
    bool is_told, is_sampled;
};
struct move blocks_moving(void *old, uint64_t size);
void blocks_moved(struct move move, const void *block, uint64_t size,
                  const struct call *call);  // or freed, for NULL
void blocks_not_moved(struct move move);
