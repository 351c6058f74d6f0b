// The heap over time, in a bounded number of intervals and in the phases that the program names.
//
// When the rows run out, neighbours are merged and intervals double in length. A merged row keeps the
// higher peak, so none is lost.
#pragma once

#include "memq/recording/arena/arena.h"

enum { TIMELINE_ROWS = 512, TIMELINE_LARGE_SITES = 48, TIMELINE_GROWING_SITES = 16 };
enum { TIMELINE_SITES = TIMELINE_LARGE_SITES + TIMELINE_GROWING_SITES };

struct site_sample {
    uint64_t live_bytes;
    uint32_t site;  // 0 when unused
};

// The state when an allocation first took the heap to its highest within an interval.
struct interval_peak {
    uint64_t at;
    uint64_t live_bytes;  // 0 if the heap never rose above where the interval began
    uint64_t live_objects, mapped_bytes, stack_bytes;
};

// The state at the end of an interval, after all that happened at the time `at`.
struct timeline_row {
    uint64_t at;
    uint64_t nanoseconds;
    uint64_t live_bytes, max_live_bytes;
    uint64_t allocs, frees;  // since the start
    uint64_t mapped_bytes, stack_bytes;
    uint64_t resident_bytes;                         // or 0
    struct site_sample sites[TIMELINE_SITES];        // of the heap
    struct site_sample other_sites[TIMELINE_SITES];  // of mappings and pool blocks
    struct interval_peak peak;
    struct site_sample sites_at_peak[TIMELINE_LARGE_SITES];
};

struct timeline {
    uint64_t next_at;
    uint64_t interval;
    uint64_t recent_max_bytes;    // since the last row or the start of the phase, whichever is later
    uint64_t interval_max_bytes;  // since the last row, up to where that begins
    uint64_t peak_mapped_bytes;
    struct interval_peak peak;  // of the open interval
    uint64_t peak_epoch;        // counts the changes of that, as `heap_totals.peak_epoch` does for the run
    // The number of rows, plus TIMELINE_ROWS + 1 when they are in the second half of the region. Merging
    // fills the other half, so that one store publishes it.
    uint32_t position;
};

enum { TIMELINE_HALF = TIMELINE_ROWS + 1 };

static inline struct timeline_row *timeline_half(uint32_t position) {
    return REGION(struct timeline_row, REGION_TIMELINE) + position / TIMELINE_HALF * TIMELINE_HALF;
}

const struct timeline_row *timeline_rows(uint32_t *count);

// The row that would end the open interval now, but for its times. Changes nothing.
void timeline_present(struct timeline_row *row);

// Makes the interval of `row` reach back over an earlier one, whose peak it takes unless its own is
// higher.
void timeline_absorb(struct timeline_row *row, const struct timeline_row *earlier);

#define PHASES REGION(struct phase, REGION_PHASES)
#define PHASE_COUNT REGION_LENGTH(struct phase, REGION_PHASES)

enum { MAX_PHASES = 1000000, MAX_PHASES_WHEN_SAMPLING = 1000 };

// What had happened when a phase began. It ends where the next begins.
struct phase {
    const char *name;
    uint64_t started_at;
    struct counts counts;
    uint64_t allocs, allocated_bytes;
    uint64_t peak_bytes;  // during the phase; for the last one, up to the timeline's last row
};
