// Finds the counter for an access whose home is known.
#pragma once

#include "memq/analyses/variables/probes.h"

// Counts the accesses that have no home. No table shows it.
#define NO_TOUCH TOUCHES

// `shape` has the touch's offset in its high half, and its size in the low one.
struct touch *touches_find(uint32_t access_site, uint32_t home, uint64_t shape, bool is_later);

// The start of the run that holds all of an access, or else its own `offset`.
hot_inline uint64_t start_of_run(const struct home *home, uint64_t offset, uint64_t size) {
    const struct span *run = home->runs;
    for (uint32_t count = home->run_count; count > 1; count -= count / 2)
        if (run[count / 2].start <= offset) run += count / 2;
    return offset >= run->start && offset + size <= run->end ? run->start : offset;
}

hot_inline uint64_t touch_shape(const struct touch *touch) {
    return (uint64_t)touch->offset << 32 | touch->size;
}

// For an access `offset` bytes into a home that has `room` bytes left from there.
hot_inline struct touch *touch_in(struct probe *probe, const struct home *home, uint64_t offset,
                                  uint64_t room) {
    uint64_t size = min_u64(probe->size, room);
    bool is_later = false;
    offset = home->period ? offset + home->skipped : 0;
    if (home->period && offset >= home->period) {
        offset = home->period & (home->period - 1) ? offset % home->period : offset & (home->period - 1);
        is_later = home->kind == HOME_SITE;
    }
    if (home->run_count) offset = start_of_run(home, offset, size);
    struct touch *last = probe->touch;
    uint64_t shape = offset << 32 | size;
    if (likely(&HOMES[last->home] == home && touch_shape(last) == shape && last->is_later == is_later))
        return last;
    return probe->touch = touches_find(probe->access_site, home - HOMES, shape, is_later);
}
