// `timeline`, `timeline_peaks`, the sites of each, and `phases`: the run over time.
//
//     SELECT at, max_live_bytes FROM timeline ORDER BY at;
#include "memq/tables/heap/timeline.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/recording/heap/heap.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/resident/resident.h"

struct interval {
    uint64_t at;
    double seconds;
    uint64_t live_bytes, max_live_bytes, live_objects;
    uint64_t allocs, frees;
    uint64_t mapped_bytes, stack_bytes, resident_bytes;
};

struct sample_row {
    uint64_t at;
    struct site_sample sample;
};

struct history {
    ARRAY(struct interval) intervals;
    ARRAY(struct sample_row) samples;
    ARRAY(struct interval_peak) peaks;
    ARRAY(struct sample_row) peak_samples;
    ARRAY(struct site_json {
        sqlite3_str *draft;
        const char *text;
    })
    by_site;  // for timeline_of_site
};

static bool add_other_sample(struct history *history, uint64_t at, struct site_sample sample) {
    if (!ARRAY_EXTEND(&history->by_site, sample.site + 1)) return false;
    sqlite3_str **json = &history->by_site.items[sample.site].draft;
    const char *before = *json ? "," : "{";
    if (!*json) *json = sqlite3_str_new(NULL);
    sqlite3_str_appendf(*json, "%s\"%llu\":%llu", before, (sqlite3_uint64)at,
                        (sqlite3_uint64)sample.live_bytes);
    return sqlite3_str_errcode(*json) == SQLITE_OK;
}

static bool close_json(struct history *history) {
    for (size_t id = 0; id < history->by_site.count; id++) {
        struct site_json *json = &history->by_site.items[id];
        if (!json->draft) continue;
        sqlite3_str_appendchar(json->draft, 1, '}');
        json->text = sqlite3_str_value(json->draft);
        if (!json->text) return false;
    }
    return true;
}

// A peak that lasts until the interval's end adds nothing to that row, unless it is the run's.
static bool add_peak(struct history *history, const struct timeline_row *moment) {
    const struct interval_peak *peak = &moment->peak;
    if (!peak->live_bytes || peak->at >= moment->at) return true;
    if (peak->live_bytes <= moment->live_bytes && peak->at != HEAP->peak_at) return true;
    for (size_t i = 0; i < COUNT_OF(moment->sites_at_peak) && moment->sites_at_peak[i].site; i++)
        if (!ARRAY_PUSH(&history->peak_samples, (struct sample_row){peak->at, moment->sites_at_peak[i]}))
            return false;
    return ARRAY_PUSH(&history->peaks, *peak);
}

static bool add_interval(struct history *history, const struct timeline_row *moment,
                         const struct timeline_row *before) {
    struct interval interval = {
        .at = moment->at,
        .seconds = moment->nanoseconds / 1e9,
        .live_bytes = moment->live_bytes,
        .max_live_bytes = max_u64(moment->max_live_bytes, moment->live_bytes),
        .live_objects = moment->allocs - moment->frees,
        .allocs = moment->allocs - (before ? before->allocs : 0),
        .frees = moment->frees - (before ? before->frees : 0),
        .mapped_bytes = moment->mapped_bytes,
        .stack_bytes = moment->stack_bytes,
        .resident_bytes = moment->resident_bytes,
    };
    for (const struct site_sample *sample = moment->sites; sample < moment->sites + COUNT_OF(moment->sites);
         sample++)
        if (sample->site && !ARRAY_PUSH(&history->samples, (struct sample_row){moment->at, *sample}))
            return false;
    for (size_t i = 0; i < COUNT_OF(moment->other_sites); i++)
        if (moment->other_sites[i].site && !add_other_sample(history, moment->at, moment->other_sites[i]))
            return false;
    return add_peak(history, moment) && ARRAY_PUSH(&history->intervals, interval);
}

// The last row ends the open interval now, and takes the place of one that ended at the same time.
static bool build_history(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    uint32_t count;
    const struct timeline_row *rows = timeline_rows(&count);
    struct timeline_row present;
    timeline_present(&present);
    present.at = snapshot->now;
    present.nanoseconds = snapshot->elapsed_ns;
    if (count && rows[count - 1].at >= present.at) timeline_absorb(&present, &rows[--count]);
    for (uint32_t i = 0; i < count; i++)
        if (!add_interval(data, &rows[i], i ? &rows[i - 1] : NULL)) return false;
    return add_interval(data, &present, count ? &rows[count - 1] : NULL) && close_json(data);
}

static void release_history(void *data) {
    struct history *history = data;
    free(history->intervals.items);
    free(history->samples.items);
    free(history->peaks.items);
    free(history->peak_samples.items);
    for (size_t id = 0; id < history->by_site.count; id++)
        sqlite3_free(sqlite3_str_finish(history->by_site.items[id].draft));
    free(history->by_site.items);
}

static struct derived derived_history = DERIVED(struct history, build_history, release_history);
DERIVED_ROWS(list_intervals, derived_history, struct history, intervals)
DERIVED_ROWS(list_samples, derived_history, struct history, samples)
DERIVED_ROWS(list_peaks, derived_history, struct history, peaks)
DERIVED_ROWS(list_peak_samples, derived_history, struct history, peak_samples)

struct picoql_value timeline_of_site(const struct snapshot *snapshot, const struct site *site) {
    if (site->kind == OBJECT_HEAP) return picoql_null();
    const struct history *history = derived_get(&derived_history, snapshot, NULL);
    if (!history) return out_of_memory();
    size_t id = site - SITES;
    const char *json = id < history->by_site.count ? history->by_site.items[id].text : NULL;
    return picoql_text(json ? json : "{}");
}

// Only the last row asks the kernel, and only if this column is read.
static struct picoql_value resident_at(const struct snapshot *snapshot, const struct interval *interval) {
    return interval->at == snapshot->now ? resident_total(snapshot)
                                         : integer_if(interval->resident_bytes, interval->resident_bytes);
}

COLUMN(interval_resident, struct interval, resident_at(snapshot, row))
COLUMN(interval_stack, struct interval, unless_native(picoql_integer(row->stack_bytes)))
COLUMN(peak_stack, struct interval_peak, unless_native(picoql_integer(row->stack_bytes)))

const struct picoql_table timeline_table = {
    .name = "timeline",
    .doc = "One row per interval of the run, at most 513. Intervals lengthen as it goes on, and no peak is "
           "lost.",
    .array = list_intervals,
    .typical_rows = 400,
    .merge = ROWS_OF_MOMENTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct interval, at, "The end of the interval, in `process.time_unit`.",
                   .pushdown = PICOQL_SORTED),
        PICOQL_DOUBLE(struct interval, seconds, "The same in seconds since the start, under memq."),
        PICOQL_INT(struct interval, live_bytes, "Heap bytes live at its end."),
        PICOQL_INT(struct interval, max_live_bytes, "The most heap bytes live within it."),
        PICOQL_INT(struct interval, live_objects, "Heap blocks live at its end."),
        PICOQL_INT(struct interval, allocs, "Heap blocks allocated within it."),
        PICOQL_INT(struct interval, frees, "Heap blocks freed within it."),
        PICOQL_INT(struct interval, mapped_bytes, "Bytes that the program had mapped at its end."),
        PICOQL_COMPUTED("stack_bytes", PICOQL_INTEGER, interval_stack,
                        "Bytes of stack in use by all threads, when each last stopped."),
        PICOQL_COMPUTED("resident_bytes", PICOQL_INTEGER, interval_resident,
                        "The resident set, read shortly after its end. Needs --native.")),
};

const struct picoql_table site_timeline_table = {
    .name = "site_timeline",
    .doc = "One row per interval and heap site: the 48 largest, and up to 16 more that keep growing.",
    .array = list_samples,
    .merge = ROWS_OF_MOMENTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct sample_row, at, "The end of the interval, as in `timeline`.",
                   .pushdown = PICOQL_SORTED),
        PICOQL_INT_AS("site_id", struct sample_row, sample.site, "The site."),
        PICOQL_INT_AS("live_bytes", struct sample_row, sample.live_bytes, "Its bytes live then.")),
};

const struct picoql_table timeline_peaks_table = {
    .name = "timeline_peaks",
    .doc = "One row per interval of `timeline` in which the heap rose above both of its ends, for the moment "
           "when it was highest. The run's peak is always here or in `timeline`.",
    .array = list_peaks,
    .typical_rows = 200,
    .merge = ROWS_OF_MOMENTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct interval_peak, at, "When, in `process.time_unit`.", .pushdown = PICOQL_SORTED),
        PICOQL_INT(struct interval_peak, live_bytes,
                   "Heap bytes live then: the interval's `max_live_bytes`."),
        PICOQL_INT(struct interval_peak, live_objects, "Heap blocks live then."),
        PICOQL_INT(struct interval_peak, mapped_bytes, "Bytes that the program had mapped then."),
        PICOQL_COMPUTED("stack_bytes", PICOQL_INTEGER, peak_stack,
                        "Bytes of stack in use by all threads, when each last stopped.")),
};

const struct picoql_table site_timeline_peaks_table = {
    .name = "site_timeline_peaks",
    .doc = "One row per row of `timeline_peaks` and heap site: the 48 largest.",
    .array = list_peak_samples,
    .merge = ROWS_OF_MOMENTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct sample_row, at, "The moment, as in `timeline_peaks`.", .pushdown = PICOQL_SORTED),
        PICOQL_INT_AS("site_id", struct sample_row, sample.site, "The site."),
        PICOQL_INT_AS("live_bytes", struct sample_row, sample.live_bytes, "Its bytes live then.")),
};

static bool is_last(const struct phase *phase) { return phase == &PHASES[PHASE_COUNT - 1]; }

#define DURING(phase, member, present) ((is_last(phase) ? (present) : (phase)[1].member) - (phase)->member)

static bool phase_counts(const struct snapshot *snapshot, const struct phase *phase, struct counts *counts) {
    const struct costs *costs = is_last(phase) ? costs_get(snapshot) : NULL;
    if (is_last(phase) && !costs) return false;
    *counts = costs ? costs->total : phase[1].counts;
    counts_subtract(counts, &phase->counts);
    return true;
}

ROWS_BY_ID(phases, PHASES, PHASE_COUNT)
COUNTS_FUNCTIONS(phase_counts)
COLUMN(phase_id, struct phase, picoql_integer(row - PHASES))
COLUMN(phase_end, struct phase,
       is_last(row) ? integer_if(snapshot->state != RUN_RUNNING, snapshot->now)
                    : picoql_integer(row[1].started_at))
COLUMN(phase_instructions, struct phase,
       unless_native(picoql_integer(DURING(row, started_at, snapshot->now))))
COLUMN(phase_allocs, struct phase, picoql_integer(DURING(row, allocs, HEAP->allocs)))
COLUMN(phase_bytes, struct phase, picoql_integer(DURING(row, allocated_bytes, HEAP->allocated_bytes)))
COLUMN(phase_peak, struct phase,
       picoql_integer(max_u64(row->peak_bytes, is_last(row) ? TIMELINE->recent_max_bytes : 0)))

const struct picoql_table phases_table = {
    .name = "phases",
    .doc = "One row per span that the program named with MEMQ_PHASE.",
    .array = list_phases,
    .typical_rows = 10,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, phase_id, "Its number, from 1.", .unique = true,
                        .find = find_phases, MERGE_ID),
        PICOQL_STRING(struct phase, name, "As the program gave it.", MERGE_COPY),
        PICOQL_INT(struct phase, started_at, "When it began.", MERGE_COPY),
        PICOQL_COMPUTED("ended_at", PICOQL_INTEGER, phase_end,
                        "When the next began or the program ended; NULL until then.", MERGE_COPY),
        PICOQL_COMPUTED("instructions", PICOQL_INTEGER, phase_instructions, "Instructions executed.",
                        MERGE_SUM),
        COMPUTED_COUNTS_COLUMNS(phase_counts),
        PICOQL_COMPUTED("allocs", PICOQL_INTEGER, phase_allocs, "Heap blocks allocated.", MERGE_SUM),
        PICOQL_COMPUTED("allocated_bytes", PICOQL_INTEGER, phase_bytes, "Heap bytes requested.", MERGE_SUM),
        PICOQL_COMPUTED("peak_bytes", PICOQL_INTEGER, phase_peak,
                        "The process's most live heap bytes during it.", MERGE_COPY)),
};
