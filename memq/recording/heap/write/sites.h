// Charges objects to their sites, their threads and the heap's totals. objects.c calls these.
#pragma once

#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/event.h"

// The site of the objects of `kind` that `stack` makes, found or added.
uint32_t sites_at(uint32_t stack, enum object_kind kind);

void sites_note_allocation(struct heap_event event, const struct object *object);

// The byte states of an object that `continues` in a realloc's result are not yet its site's.
void sites_note_free(struct heap_event event, const struct object_record *record, bool continues,
                     bool is_host);

// After the free of the old block, unless that was never recorded, and the allocation of the new one at the
// site `id`.
void sites_note_realloc(uint32_t id, uint64_t old_size, uint64_t new_size);

// Instead of that, if the new block is not recorded.
void sites_forget_realloc(void);

// A new peak touches no site, so each must catch up just before it changes.
hot_inline void site_catch_up_with_peak(struct site *site) {
    // A peak of the run is also one of the timeline's interval, so this test usually answers for both.
    if (site->interval_peak_epoch == TIMELINE->peak_epoch) return;
    site->bytes_at_interval_peak = site->live_bytes;
    publish_fence();
    site->interval_peak_epoch = TIMELINE->peak_epoch;
    if (site->peak_epoch == HEAP->peak_epoch) return;
    site->at_peak = site_live(site);
    site->freed_waste_at_peak = (struct waste){0};
    site->outgrown_at_peak = site->doublings.bytes_at_peak = 0;
    publish_fence();
    site->peak_epoch = HEAP->peak_epoch;
}
