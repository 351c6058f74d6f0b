#include "memq/profile/timeline.h"

#include "memq/profile/profile.h"

#define TIMELINE (&PROFILE->timeline)

enum {
    FIRST_INTERVAL = 1 << 14,
    INSTRUCTIONS_PER_SITE = 1024,  // Each row visits every site; this keeps that a small share of the run.
    LEAST_RESOLUTION = 64,         // But no interval is planned longer than this part of the run so far.
    GROWING_STREAK = 4,
    HALF = TIMELINE_ROWS + 1,
};

void timeline_init(void) {
    arena_extend(REGION_TIMELINE, 2 * HALF * sizeof(struct moment));
    TIMELINE->next_at = TIMELINE->interval = FIRST_INTERVAL;
}

static struct moment *half_at(uint32_t position) {
    return REGION(struct moment, REGION_TIMELINE) + position / HALF * HALF;
}

const struct moment *timeline_rows(uint32_t *count) {
    *count = TIMELINE->position % HALF;
    return half_at(TIMELINE->position);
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

void timeline_note_rise(void) {
    const struct heap_totals *heap = &PROFILE->heap;
    TIMELINE->recent_max_bytes = heap->live_bytes;
    if (heap->live_bytes <= TIMELINE->interval_max_bytes) return;
    TIMELINE->peak = (struct interval_peak){
        .at = PROFILE->clock,
        .live_bytes = heap->live_bytes,
        .live_objects = heap->allocs - heap->frees,
        .mapped_bytes = heap->mapped_bytes,
        .stack_bytes = PROFILE->threads.stack_bytes,
    };
    TIMELINE->peak_epoch++;
}

static uint64_t bytes_at_interval_peak(const struct site *site) {
    return site->interval_peak_epoch == TIMELINE->peak_epoch ? site->bytes_at_interval_peak
                                                             : site->live_bytes;
}

void timeline_present(struct moment *moment) {
    const struct heap_totals *heap = &PROFILE->heap;
    *moment = (struct moment){
        .live_bytes = heap->live_bytes,
        .max_live_bytes = max_u64(TIMELINE->interval_max_bytes, TIMELINE->recent_max_bytes),
        .allocs = heap->allocs,
        .frees = heap->frees,
        .mapped_bytes = heap->mapped_bytes,
        .stack_bytes = PROFILE->threads.stack_bytes,
        .peak = TIMELINE->peak,
    };
    for (uint32_t id = 1, count = SITE_COUNT; id < count; id++) {
        if (moment->peak.live_bytes && SITES[id].kind == OBJECT_HEAP)
            keep_largest(moment->sites_at_peak, TIMELINE_LARGE_SITES,
                         (struct site_sample){bytes_at_interval_peak(&SITES[id]), id});
        if (!SITES[id].live_bytes) continue;
        struct site_sample *samples = SITES[id].kind == OBJECT_HEAP ? moment->sites : moment->other_sites;
        struct site_sample sample = {SITES[id].live_bytes, id};
        sample = keep_largest(samples, TIMELINE_LARGE_SITES, sample);
        if (SITES[sample.site].growth_streak >= GROWING_STREAK)
            keep_largest(samples + TIMELINE_LARGE_SITES, TIMELINE_GROWING_SITES, sample);
    }
}

static void update_streaks(void) {
    for (struct site *site = SITES + 1, *end = SITES + SITE_COUNT; site < end; site++) {
        if (site->live_bytes == site->sampled_bytes) continue;
        site->growth_streak = site->live_bytes > site->sampled_bytes ? site->growth_streak + 1 : 0;
        site->sampled_bytes = site->live_bytes;
    }
}

void timeline_absorb(struct moment *moment, const struct moment *earlier) {
    if (earlier->max_live_bytes < moment->max_live_bytes) return;
    moment->max_live_bytes = earlier->max_live_bytes;
    moment->peak = earlier->peak;
    for (unsigned i = 0; i < TIMELINE_LARGE_SITES; i++) moment->sites_at_peak[i] = earlier->sites_at_peak[i];
}

// Merges the rows that fall into one interval of twice the length, until some are free.
static void merge_rows(void) {
    while (TIMELINE->position % HALF == TIMELINE_ROWS) {
        const struct moment *rows = half_at(TIMELINE->position);
        uint32_t other = TIMELINE->position < HALF ? HALF : 0, count = 0;
        struct moment *merged = half_at(other);
        uint64_t interval = TIMELINE->interval *= 2;
        const struct moment *highest = NULL;
        for (uint32_t i = 0; i < TIMELINE_ROWS; i++) {
            if (!highest || rows[i].max_live_bytes > highest->max_live_bytes) highest = &rows[i];
            if (i + 1 < TIMELINE_ROWS && rows[i].at / interval == rows[i + 1].at / interval) continue;
            merged[count] = rows[i];
            timeline_absorb(&merged[count++], highest);
            highest = NULL;
        }
        publish_fence();
        TIMELINE->position = other + count;
    }
}

void timeline_credit_phase(void) {
    if (PHASE_COUNT) {
        struct phase *phase = &PHASES[PHASE_COUNT - 1];
        phase->peak_bytes = max_u64(phase->peak_bytes, TIMELINE->recent_max_bytes);
    }
    TIMELINE->interval_max_bytes = max_u64(TIMELINE->interval_max_bytes, TIMELINE->recent_max_bytes);
    TIMELINE->recent_max_bytes = PROFILE->heap.live_bytes;
}

void timeline_advance(void) {
    merge_rows();
    update_streaks();
    struct moment *row = half_at(TIMELINE->position) + TIMELINE->position % HALF;
    timeline_present(row);
    row->at = PROFILE->clock - 1;  // What happens at the present time is yet to be counted.
    row->nanoseconds = timeline_host_nanoseconds();
    publish_fence();
    TIMELINE->position++;
    timeline_credit_phase();
    TIMELINE->interval_max_bytes = TIMELINE->peak.live_bytes = 0;
    uint64_t affordable =
        min_u64((uint64_t)SITE_COUNT * INSTRUCTIONS_PER_SITE, PROFILE->clock / LEAST_RESOLUTION);
    TIMELINE->next_at = PROFILE->clock + max_u64(TIMELINE->interval, affordable);
}
