// `sites`: the call stacks that allocate, and what came of their objects.
//
//     SELECT function, line, bytes_at_peak FROM sites WHERE kind = 'heap' ORDER BY 3 DESC LIMIT 10;
//
// A site's record has the sums for its freed objects. Those of the live ones are added only when asked for.
#include <stdlib.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/heap.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/heap/advice_places.h"
#include "memq/tables/heap/timeline.h"
#include "memq/tables/names/stacks.h"
#include "memq/tables/resident/resident.h"

static bool has_site(const struct object *object) { return object->end && is_real_site(object->site_id); }

struct live_counts {
    struct counts counts;
    bool has_hosts;
};

static bool sum_counts(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct live_counts *sums = *(struct live_counts **)data = calloc(SITE_COUNT, sizeof *sums);
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; sums && object < end; object++) {
        if (!has_site(object)) continue;
        struct counts counts;
        object_counts(object, &counts);
        accesses_add_pending(object, &counts);
        counts_add(&sums[object->site_id].counts, &counts);
        sums[object->site_id].has_hosts |= object->flags & OBJECT_IS_HOST;
    }
    return sums;
}

struct live_states {
    struct byte_states states;
    uint64_t spare_bytes;
    uint64_t bytes_since_peak;  // of the objects that were live at the heap's peak already
    struct waste waste_at_peak;
};

static bool sum_states(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct live_states *sums = *(struct live_states **)data = calloc(SITE_COUNT, sizeof *sums);
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; sums && object < end; object++) {
        if (!has_site(object) || !has_byte_states(object->kind)) continue;
        struct live_states *sum = &sums[object->site_id];
        struct byte_states states = run_is_native() ? (struct byte_states){0} : object_byte_states(object);
        byte_states_add(&sum->states, &states);
        uint64_t spare = states.untouched ? byte_states_spare(object_address(object), object->end) : 0;
        sum->spare_bytes += spare;
        if (object->id > HEAP->peak_object_id) continue;
        sum->bytes_since_peak += object->size;
        waste_add(&sum->waste_at_peak, &states, spare);
    }
    return sums;
}

static struct derived live_counts = DERIVED(void *, sum_counts, free_first_member);
static struct derived live_states = DERIVED(void *, sum_states, free_first_member);

static const struct live_counts *live_counts_of(const struct snapshot *snapshot, const struct site *site) {
    struct live_counts *const *sums = derived_get(&live_counts, snapshot, NULL);
    return sums ? *sums + (site - SITES) : NULL;
}

static bool site_counts(const struct snapshot *snapshot, const struct site *site, struct counts *counts) {
    const struct live_counts *live = live_counts_of(snapshot, site);
    *counts = site->freed_counts;
    if (live) counts_add(counts, &live->counts);
    return live;
}

static const struct live_states *live_states_of(const struct snapshot *snapshot, const struct site *site) {
    struct live_states *const *sums = derived_get(&live_states, snapshot, NULL);
    return sums ? *sums + (site - SITES) : NULL;
}

static bool has_states(const struct site *site) { return has_byte_states(site->kind); }

static bool site_states(const struct snapshot *snapshot, const struct site *site,
                        struct byte_states *states) {
    const struct live_states *live = live_states_of(snapshot, site);
    *states = site->freed_bytes;
    if (live) byte_states_add(states, &live->states);
    return live;
}

// What a site noted as its objects were freed is about an earlier peak, unless it has caught up with this
// one.
static uint64_t at_this_peak(const struct site *site, uint64_t bytes) {
    return site->peak_epoch == HEAP->peak_epoch ? bytes : 0;
}

static struct picoql_value has_hosts(const struct snapshot *snapshot, const struct site *site) {
    const struct live_counts *live = live_counts_of(snapshot, site);
    return live ? picoql_integer(site->has_hosts || live->has_hosts) : out_of_memory();
}

static const char *type_of(const struct site *site) {
    const char *type = site->type;
    for (enum analysis id = 0; !type && listed_analyses[id].name; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->site_type)
            type = listed_analyses[id].part->site_type(site - SITES);
    return type;
}

#define FROM_SUMMARY(site, value)                                                                            \
    __extension__({                                                                                          \
        const struct stack_summary *summary = stacks_summary((site)->stack);                                 \
        summary ? (value) : out_of_memory();                                                                 \
    })

#define FROM_LIVE(site, value)                                                                               \
    __extension__({                                                                                          \
        const struct live_states *live = has_states(site) ? live_states_of(snapshot, site) : NULL;           \
        live ? picoql_integer(value) : has_states(site) ? out_of_memory() : picoql_null();                   \
    })

#define FROM_STATES(site, value) (run_is_native() ? picoql_null() : FROM_LIVE(site, value))

#define WASTE_AT_PEAK(site, part)                                                                            \
    FROM_STATES(site, live->waste_at_peak.part + at_this_peak(site, (site)->freed_waste_at_peak.part))

#define FROM_ADVICE(site, value)                                                                             \
    __extension__({                                                                                          \
        const struct advice_place *advice = advice_place_of(snapshot, site);                                 \
        advice ? (value) : out_of_memory();                                                                  \
    })

ROWS_BY_ID(sites, SITES, SITE_COUNT)
COUNTS_FUNCTIONS(site_counts)
STATES_FUNCTIONS(site_states, has_states)
COLUMN(site_id, struct site, picoql_integer(row - SITES))
COLUMN(site_kind, struct site, picoql_text(object_kind_name(row->kind)))
COLUMN(site_portable_fingerprint, struct site,
       FROM_SUMMARY(row, picoql_textf("%016lx", hash_mix(summary->portable_fingerprint, row->kind))))
COLUMN(site_fingerprint, struct site,
       FROM_SUMMARY(row, picoql_textf("%016lx", hash_mix(summary->fingerprint, row->kind))))
COLUMN(site_place, struct site, FROM_SUMMARY(row, picoql_integer(summary->place)))
COLUMN(site_allocator, struct site, FROM_SUMMARY(row, picoql_text(summary->allocator)))
COLUMN(site_is_changeable, struct site, FROM_SUMMARY(row, picoql_integer(summary->is_changeable)))
COLUMN(site_timeline, struct site, timeline_of_site(snapshot, row))
COLUMN(site_type, struct site, picoql_text(type_of(row)))
COLUMN(site_live_objects, struct site, picoql_integer(row->allocs - row->frees))
COLUMN(site_bytes_at_peak, struct site, picoql_integer(site_at_peak(row).bytes))
COLUMN(site_objects_at_peak, struct site, picoql_integer(site_at_peak(row).objects))
COLUMN(site_min_lifetime, struct site, integer_if(row->frees, row->min_lifetime))
COLUMN(site_max_lifetime, struct site, integer_if(row->frees, row->max_lifetime))
COLUMN(site_mean_lifetime, struct site,
       row->frees ? picoql_real((double)row->total_lifetime / row->frees) : picoql_null())
COLUMN(site_has_hosts, struct site, has_hosts(snapshot, row))
COLUMN(site_carver, struct site,
       picoql_text(row->carver ? names.functions.items[row->carver].source.name : NULL))
COLUMN(site_spare, struct site, FROM_STATES(row, row->freed_spare_bytes + live->spare_bytes))
COLUMN(site_unused_at_peak, struct site, WASTE_AT_PEAK(row, unused))
COLUMN(site_spare_at_peak, struct site, WASTE_AT_PEAK(row, spare))
COLUMN(site_unread_at_peak, struct site, WASTE_AT_PEAK(row, unread))
COLUMN(site_outgrown_at_peak, struct site,
       FROM_ADVICE(row, picoql_integer(at_this_peak(row, row->outgrown_at_peak +
                                                             advice->doublings.bytes_at_peak))))
COLUMN(site_growths, struct site,
       FROM_ADVICE(row, unless_native(picoql_integer(row->container_growths + advice->doublings.count))))
COLUMN(site_copied, struct site,
       FROM_ADVICE(row, unless_native(picoql_integer(row->container_copied_bytes + advice->doublings.bytes))))
COLUMN(site_live_since_peak, struct site, FROM_LIVE(row, live->bytes_since_peak))
COLUMN(site_is_shrinking, struct site, picoql_integer(site_shrinks(row)))
COLUMN(site_resident, struct site, resident_of_site(snapshot, row))
COLUMN(site_pinned, struct site, resident_pinned_by(snapshot, row))
COLUMN(site_shape, struct site, FROM_ADVICE(row, picoql_text(advice->shape.name)))
COLUMN(site_peak_share, struct site,
       FROM_ADVICE(row, advice->peak_share ? picoql_real(advice->peak_share) : picoql_null()))
COLUMN(site_grows_large, struct site, FROM_ADVICE(row, picoql_integer(advice->grows_large)))
COLUMN(site_caller_place, struct site, FROM_ADVICE(row, integer_if(advice->caller, advice->caller)))
COLUMN(site_growth_place, struct site, FROM_ADVICE(row, integer_if(advice->growth, advice->growth)))

ROW_TEST(is_unused, struct site, !row->allocs)

const struct picoql_table sites_table = {
    .name = "_sites",
    .array = list_sites,
    .skip = is_unused,
    .typical_rows = 5000,
    .merge = ROWS_PAIRED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, site_id, "The site's id in this profile.", .unique = true,
                        .find = find_sites, MERGE_ID),
        PICOQL_COMPUTED(
            "fingerprint", PICOQL_TEXT, site_fingerprint,
            "The same in another run or build, and under either recorder. Lines, addresses, the depth of a "
            "recursion and most tail calls are no part of it. "
            "Calls to one function from several lines of another go by their order. Sites that "
            "nothing else tells apart share it. It differs between profiles of different stack depths.",
            MERGE_KEY),
        // `sites` shows this as its fingerprint. The one above is finer, and matches profiles of one
        // recorder.
        PICOQL_COMPUTED("portable_fingerprint", PICOQL_TEXT, site_portable_fingerprint, NULL, MERGE_ANY),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, site_kind, "heap, pool or mmap.", MERGE_KEY),
        PICOQL_INT_AS("stack_id", struct site, stack, "Its call stack, in `frames`.", MERGE_FIRST,
                      .references = "_stacks"),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, site_place, NULL, MERGE_LABEL, .references = "_places"),
        PICOQL_COMPUTED("allocator", PICOQL_TEXT, site_allocator,
                        "The function that was called for the memory.", MERGE_LABEL),
        PICOQL_COMPUTED("type", PICOQL_TEXT, site_type,
                        "What its objects are, as MEMQ_TYPE said or --collect=variables inferred; else NULL.",
                        MERGE_ANY),
        PICOQL_COMPUTED("timeline", PICOQL_TEXT, site_timeline, NULL, MERGE_NONE),
        PICOQL_INT(struct site, allocs, "Objects allocated.", MERGE_SUM),
        PICOQL_INT(struct site, frees, "How many of them were freed.", MERGE_SUM),
        PICOQL_INT(struct site, allocated_bytes, "Bytes requested, in all.", MERGE_SUM),
        PICOQL_COMPUTED("live_objects", PICOQL_INTEGER, site_live_objects, "Objects not yet freed.",
                        MERGE_HELD),
        PICOQL_INT(struct site, live_bytes, "Bytes not yet freed.", MERGE_HELD),
        PICOQL_INT_AS("peak_bytes", struct site, peak.bytes, "The most bytes that it had live at once.",
                      MERGE_NONE),
        PICOQL_INT_AS("peak_objects", struct site, peak.objects, "Its live objects when it first had those.",
                      MERGE_NONE),
        PICOQL_COMPUTED("bytes_at_peak", PICOQL_INTEGER, site_bytes_at_peak,
                        "Its live bytes when the process's heap peaked.", MERGE_NONE),
        PICOQL_COMPUTED("objects_at_peak", PICOQL_INTEGER, site_objects_at_peak, "Its live objects then.",
                        MERGE_NONE),
        PICOQL_INT(struct site, min_size, "Its smallest object.", MERGE_MIN),
        PICOQL_INT(struct site, max_size, "Its largest object.", MERGE_MAX),
        COMPUTED_COUNTS_COLUMNS(site_counts), COMPUTED_STATES_COLUMNS(site_states),
        PICOQL_COMPUTED("min_lifetime", PICOQL_INTEGER, site_min_lifetime,
                        "The shortest life of a freed object, in `process.time_unit`.", MERGE_MIN),
        PICOQL_COMPUTED("max_lifetime", PICOQL_INTEGER, site_max_lifetime,
                        "The longest life of a freed object.", MERGE_MAX),
        PICOQL_COMPUTED("mean_lifetime", PICOQL_REAL, site_mean_lifetime,
                        "The mean life of the freed objects.", MERGE_MEAN_OF_FREED),
        PICOQL_INT(struct site, temporary_allocs,
                   "Objects freed, and not by realloc, before their thread's next allocation.", MERGE_SUM),
        PICOQL_INT(struct site, reallocs, "Allocations that were reallocs of an earlier object.", MERGE_SUM),
        PICOQL_INT(struct site, realloc_copied_bytes,
                   "The smaller of the old and the new size, summed over those.", MERGE_SUM),
        PICOQL_COMPUTED(
            "container_growths", PICOQL_INTEGER, site_growths,
            "Objects freed just after being copied to a larger one of this site, as a vector's are. "
            "They may come from other sites.",
            MERGE_SUM),
        PICOQL_COMPUTED("container_copied_bytes", PICOQL_INTEGER, site_copied, "The sizes of those objects.",
                        MERGE_SUM),
        PICOQL_COMPUTED("resident_bytes", PICOQL_INTEGER, site_resident,
                        "The bytes of its live mappings that are in memory. NULL outside mmap.",
                        MERGE_WHOLE_SUM),
        PICOQL_COMPUTED("pinned_bytes", PICOQL_INTEGER, site_pinned,
                        "Free bytes on the resident pages that its live heap blocks keep from being given "
                        "back. A page is divided among its blocks. Needs --native, without --sample.",
                        MERGE_WHOLE_SUM),
        PICOQL_INT(struct site, continued_bytes, NULL, MERGE_SUM),
        PICOQL_COMPUTED("is_changeable", PICOQL_INTEGER, site_is_changeable, NULL, MERGE_LABEL),
        PICOQL_COMPUTED("has_hosts", PICOQL_INTEGER, site_has_hosts, NULL, MERGE_MAX),
        PICOQL_COMPUTED("carver", PICOQL_TEXT, site_carver, NULL, MERGE_ANY),
        PICOQL_COMPUTED("spare_bytes", PICOQL_INTEGER, site_spare, NULL, MERGE_SUM),
        PICOQL_COMPUTED("unused_at_peak", PICOQL_INTEGER, site_unused_at_peak, NULL, MERGE_NONE),
        PICOQL_COMPUTED("spare_at_peak", PICOQL_INTEGER, site_spare_at_peak, NULL, MERGE_NONE),
        PICOQL_COMPUTED("unread_at_peak", PICOQL_INTEGER, site_unread_at_peak, NULL, MERGE_NONE),
        PICOQL_COMPUTED("outgrown_at_peak", PICOQL_INTEGER, site_outgrown_at_peak, NULL, MERGE_NONE),
        PICOQL_COMPUTED("live_since_peak", PICOQL_INTEGER, site_live_since_peak, NULL, MERGE_NONE),
        PICOQL_COMPUTED("is_shrinking", PICOQL_INTEGER, site_is_shrinking, NULL, MERGE_ANY),
        PICOQL_COMPUTED("peak_share", PICOQL_REAL, site_peak_share, NULL, MERGE_WHOLE_SUM),
        PICOQL_COMPUTED("grows_large", PICOQL_INTEGER, site_grows_large, NULL, MERGE_ANY),
        PICOQL_COMPUTED("shape", PICOQL_TEXT, site_shape, NULL, MERGE_ANY),
        PICOQL_COMPUTED("caller_place_id", PICOQL_INTEGER, site_caller_place, NULL, MERGE_ANY,
                        .references = "_places"),
        PICOQL_COMPUTED("growth_place_id", PICOQL_INTEGER, site_growth_place, NULL, MERGE_ANY,
                        .references = "_places")),
};
