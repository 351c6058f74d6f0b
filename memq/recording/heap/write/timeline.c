#include "memq/recording/heap/write/timeline.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/write/event.h"
#include "memq/recording/run/run.h"

enum {
    FIRST_INTERVAL = 1 << 14,
    INSTRUCTIONS_PER_SITE = 1024,  // Each row visits every site; this keeps that a small share of the run.
    NANOSECONDS_PER_SITE = 16384,  // The same for the native recorder.
    LEAST_RESOLUTION = 64,         // But no interval is planned longer than this part of the run so far.
};

void timeline_init(void) {
    arena_extend(REGION_TIMELINE, 2 * TIMELINE_HALF * sizeof(struct timeline_row));
    TIMELINE->next_at = TIMELINE->interval = FIRST_INTERVAL;
}

void timeline_note_rise(uint64_t time) {
    const struct heap *heap = HEAP;
    TIMELINE->recent_max_bytes = heap->live_bytes;
    if (heap->live_bytes <= TIMELINE->interval_max_bytes) return;
    TIMELINE->peak = (struct interval_peak){
        .at = time,
        .live_bytes = heap->live_bytes,
        .live_objects = heap->allocs - heap->frees,
        .mapped_bytes = heap->mapped_bytes,
        .stack_bytes = HEAP->stack_bytes,
    };
    TIMELINE->peak_epoch++;
}

static void update_streaks(void) {
    for (struct site *site = SITES + 1, *end = SITES + SITE_COUNT; site < end; site++) {
        if (site->live_bytes == site->sampled_bytes) continue;
        site->growth_streak = site->live_bytes > site->sampled_bytes ? site->growth_streak + 1 : 0;
        site->sampled_bytes = site->live_bytes;
    }
}

// Merges the rows that fall into one interval of twice the length, until some are free.
static void merge_rows(void) {
    while (TIMELINE->position % TIMELINE_HALF == TIMELINE_ROWS) {
        const struct timeline_row *rows = timeline_half(TIMELINE->position);
        uint32_t other = TIMELINE->position < TIMELINE_HALF ? TIMELINE_HALF : 0, count = 0;
        struct timeline_row *merged = timeline_half(other);
        uint64_t interval = TIMELINE->interval *= 2;
        const struct timeline_row *highest = NULL;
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

// Gives the current phase its peak so far.
static void credit_phase(void) {
    if (PHASE_COUNT) {
        struct phase *phase = &PHASES[PHASE_COUNT - 1];
        phase->peak_bytes = max_u64(phase->peak_bytes, TIMELINE->recent_max_bytes);
    }
    TIMELINE->interval_max_bytes = max_u64(TIMELINE->interval_max_bytes, TIMELINE->recent_max_bytes);
    TIMELINE->recent_max_bytes = HEAP->live_bytes;
}

void timeline_end_interval(uint64_t time) {
    merge_rows();
    update_streaks();
    struct timeline_row *row = timeline_half(TIMELINE->position) + TIMELINE->position % TIMELINE_HALF;
    timeline_present(row);
    row->at = time - 1;  // What happens at the present time is yet to be counted.
    row->nanoseconds = heap_hooks.nanoseconds();
    if (heap_hooks.resident_bytes) row->resident_bytes = heap_hooks.resident_bytes();
    publish_fence();
    TIMELINE->position++;
    credit_phase();
    TIMELINE->interval_max_bytes = TIMELINE->peak.live_bytes = 0;
    uint64_t per_site = run_is_native() ? NANOSECONDS_PER_SITE : INSTRUCTIONS_PER_SITE;
    uint64_t affordable = min_u64(SITE_COUNT * per_site, time / LEAST_RESOLUTION);
    TIMELINE->next_at = time + max_u64(TIMELINE->interval, affordable);
}

void timeline_begin_phase(const char *name, uint64_t time, const struct counts *counts) {
    if (PHASE_COUNT > (RUN->settings.sample_bytes ? MAX_PHASES_WHEN_SAMPLING : MAX_PHASES)) {
        RUN->notices |= NOTICE_PHASES_CAPPED;
        return;
    }
    credit_phase();
    struct phase phase = {
        .name = name,
        .started_at = time,
        .counts = *counts,
        .allocs = HEAP->allocs,
        .allocated_bytes = HEAP->allocated_bytes,
        .peak_bytes = HEAP->live_bytes,
    };
    arena_append(REGION_PHASES, &phase, sizeof phase);
}
