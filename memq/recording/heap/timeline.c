#include "memq/recording/heap/timeline.h"

#include "memq/recording/heap/heap.h"

enum { GROWING_STREAK = 4 };

const struct timeline_row *timeline_rows(uint32_t *count) {
    *count = TIMELINE->position % TIMELINE_HALF;
    return timeline_half(TIMELINE->position);
}

// Keeps `samples` sorted, largest first, and returns the one that does not fit.
static struct site_sample keep_largest(struct site_sample *samples, unsigned count,
                                       struct site_sample sample) {
    struct site_sample last = samples[count - 1];
    if (sample.live_bytes <= last.live_bytes) return sample;
    unsigned i = count - 1;
    for (; i && samples[i - 1].live_bytes < sample.live_bytes; i--) samples[i] = samples[i - 1];
    samples[i] = sample;
    return last;
}

static uint64_t bytes_at_interval_peak(const struct site *site) {
    return site->interval_peak_epoch == TIMELINE->peak_epoch ? site->bytes_at_interval_peak
                                                             : site->live_bytes;
}

void timeline_present(struct timeline_row *row) {
    const struct heap *heap = HEAP;
    *row = (struct timeline_row){
        .live_bytes = heap->live_bytes,
        .max_live_bytes = max_u64(TIMELINE->interval_max_bytes, TIMELINE->recent_max_bytes),
        .allocs = heap->allocs,
        .frees = heap->frees,
        .mapped_bytes = heap->mapped_bytes,
        .stack_bytes = HEAP->stack_bytes,
        .peak = TIMELINE->peak,
    };
    for (uint32_t id = 1, count = SITE_COUNT; id < count; id++) {
        if (row->peak.live_bytes && SITES[id].kind == OBJECT_HEAP)
            keep_largest(row->sites_at_peak, TIMELINE_LARGE_SITES,
                         (struct site_sample){bytes_at_interval_peak(&SITES[id]), id});
        if (!SITES[id].live_bytes) continue;
        struct site_sample *samples = SITES[id].kind == OBJECT_HEAP ? row->sites : row->other_sites;
        struct site_sample sample = {SITES[id].live_bytes, id};
        sample = keep_largest(samples, TIMELINE_LARGE_SITES, sample);
        if (SITES[sample.site].growth_streak >= GROWING_STREAK)
            keep_largest(samples + TIMELINE_LARGE_SITES, TIMELINE_GROWING_SITES, sample);
    }
}

void timeline_absorb(struct timeline_row *row, const struct timeline_row *earlier) {
    if (earlier->max_live_bytes < row->max_live_bytes) return;
    row->max_live_bytes = earlier->max_live_bytes;
    row->peak = earlier->peak;
    for (unsigned i = 0; i < TIMELINE_LARGE_SITES; i++) row->sites_at_peak[i] = earlier->sites_at_peak[i];
}
