// `sites`: the call stacks that allocate, and what came of their objects.
//
//     SELECT function, line, bytes_at_peak FROM sites WHERE kind = 'heap' ORDER BY 3 DESC LIMIT 10;
//
// A site's record has the sums for its freed objects. Those of the live ones are added only when asked for.
#include <stdlib.h>

#include "memq/analyses/tables.h"
#include "memq/tables/columns.h"
#include "memq/tables/stacks.h"
#include "memq/tables/tables.h"

static bool has_site(const struct object *object) { return object->end && is_site(object->origin); }

struct live_counts {
    struct counts counts;
    bool has_hosts;
};

static bool sum_counts(void *data, struct picoql_scan *scan) {
    (void)scan;
    struct live_counts *sums = *(struct live_counts **)data = calloc(SITE_COUNT, sizeof *sums);
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; sums && object < end; object++) {
        if (!has_site(object)) continue;
        struct counts counts;
        object_counts(object, &counts);
        counts_add(&sums[object->origin].counts, &counts);
        sums[object->origin].has_hosts |= object->flags & OBJECT_IS_HOST;
    }
    return sums;
}

static bool sum_states(void *data, struct picoql_scan *scan) {
    (void)scan;
    struct byte_states *sums = *(struct byte_states **)data = calloc(SITE_COUNT, sizeof *sums);
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; sums && object < end; object++) {
        if (!has_site(object) || !has_byte_states(object->kind)) continue;
        struct byte_states states;
        byte_states_count(object, &states);
        byte_states_add(&sums[object->origin], &states);
    }
    return sums;
}

static void release_sums(void *data) { free(*(void **)data); }

static struct derived live_counts = DERIVED(void *, sum_counts, release_sums);
static struct derived live_states = DERIVED(void *, sum_states, release_sums);

static const struct live_counts *live_counts_of(const struct site *site) {
    struct live_counts *const *sums = derived_get(&live_counts, NULL);
    return sums ? *sums + (site - SITES) : NULL;
}

static bool site_counts(const struct site *site, struct counts *counts) {
    const struct live_counts *live = live_counts_of(site);
    *counts = site->freed_counts;
    if (live) counts_add(counts, &live->counts);
    return live;
}

static bool site_states(const struct site *site, struct byte_states *states) {
    struct byte_states *const *sums = has_byte_states(site->kind) ? derived_get(&live_states, NULL) : NULL;
    *states = site->freed_bytes;
    if (sums) byte_states_add(states, *sums + (site - SITES));
    return sums;
}

static bool has_hosts(const struct site *site) {
    const struct live_counts *live = live_counts_of(site);
    return site->has_hosts || !live || live->has_hosts;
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
        summary ? (value) : picoql_null();                                                                   \
    })

ROWS_BY_ID(sites, SITES, SITE_COUNT)
COUNTS_FUNCTIONS(site_counts)
STATES_FUNCTIONS(site_states)
COLUMN(site_id, struct site, picoql_integer(row - SITES))
COLUMN(site_kind, struct site, picoql_text(object_kind_name(row->kind)))
COLUMN(site_fingerprint, struct site,
       FROM_SUMMARY(row, picoql_textf("%016lx", hash_mix(summary->fingerprint, row->kind))))
COLUMN(site_place, struct site, FROM_SUMMARY(row, picoql_integer(summary->place)))
COLUMN(site_allocator, struct site, FROM_SUMMARY(row, picoql_text(summary->allocator)))
COLUMN(site_is_changeable, struct site, FROM_SUMMARY(row, picoql_integer(summary->is_changeable)))
COLUMN(site_type, struct site, picoql_text(type_of(row)))
COLUMN(site_live_objects, struct site, picoql_integer(row->allocs - row->frees))
COLUMN(site_bytes_at_peak, struct site, picoql_integer(site_at_peak(row).bytes))
COLUMN(site_objects_at_peak, struct site, picoql_integer(site_at_peak(row).objects))
COLUMN(site_min_lifetime, struct site, integer_if(row->frees, row->min_lifetime))
COLUMN(site_max_lifetime, struct site, integer_if(row->frees, row->max_lifetime))
COLUMN(site_mean_lifetime, struct site,
       row->frees ? picoql_real((double)row->total_lifetime / row->frees) : picoql_null())
COLUMN(site_has_hosts, struct site, picoql_integer(has_hosts(row)))

static bool is_unused(void *context, const void *row) {
    (void)context;
    return !((const struct site *)row)->allocs;
}

const struct picoql_table sites_table = {
    .name = "_sites",
    .array = list_sites,
    .skip = is_unused,
    .typical_rows = 5000,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, site_id, "The site's id in this profile.", .unique = true,
                        .find = find_sites),
        PICOQL_COMPUTED(
            "fingerprint", PICOQL_TEXT, site_fingerprint,
            "The same in another run or build, since lines and addresses are no part of it. "
            "Calls to one function from several lines of another go by their order. Sites that "
            "nothing else tells apart share it. It differs between profiles of different stack depths."),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, site_kind, "heap, pool or mmap."),
        PICOQL_INT_AS("stack_id", struct site, stack, "Its call stack, in `frames`."),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, site_place, NULL),
        PICOQL_COMPUTED("allocator", PICOQL_TEXT, site_allocator,
                        "The function that was called for the memory."),
        PICOQL_COMPUTED(
            "type", PICOQL_TEXT, site_type,
            "What its objects are, as MEMQ_TYPE said or --collect=variables inferred; else NULL."),
        PICOQL_INT(struct site, allocs, "Objects allocated."),
        PICOQL_INT(struct site, frees, "How many of them were freed."),
        PICOQL_INT(struct site, allocated_bytes, "Bytes requested, in all."),
        PICOQL_COMPUTED("live_objects", PICOQL_INTEGER, site_live_objects, "Objects not yet freed."),
        PICOQL_INT(struct site, live_bytes, "Bytes not yet freed."),
        PICOQL_INT_AS("peak_bytes", struct site, peak.bytes, "The most bytes that it had live at once."),
        PICOQL_INT_AS("peak_objects", struct site, peak.objects, "Its live objects when it first had those."),
        PICOQL_COMPUTED("bytes_at_peak", PICOQL_INTEGER, site_bytes_at_peak,
                        "Its live bytes when the process's heap peaked."),
        PICOQL_COMPUTED("objects_at_peak", PICOQL_INTEGER, site_objects_at_peak, "Its live objects then."),
        PICOQL_INT(struct site, min_size, "Its smallest object."),
        PICOQL_INT(struct site, max_size, "Its largest object."), COMPUTED_COUNTS_COLUMNS(site_counts),
        COMPUTED_STATES_COLUMNS(site_states),
        PICOQL_COMPUTED("min_lifetime", PICOQL_INTEGER, site_min_lifetime,
                        "The shortest life of a freed object, in instructions."),
        PICOQL_COMPUTED("max_lifetime", PICOQL_INTEGER, site_max_lifetime,
                        "The longest life of a freed object."),
        PICOQL_COMPUTED("mean_lifetime", PICOQL_REAL, site_mean_lifetime,
                        "The mean life of the freed objects."),
        PICOQL_INT(struct site, temporary_allocs,
                   "Objects freed, and not by realloc, before their thread's next allocation."),
        PICOQL_INT(struct site, reallocs, "Allocations that were reallocs of an earlier object."),
        PICOQL_INT(struct site, realloc_copied_bytes,
                   "The smaller of the old and the new size, summed over those."),
        PICOQL_INT(struct site, container_growths,
                   "Objects freed just after being copied to a larger one of this site, as a vector's are."),
        PICOQL_INT(struct site, container_copied_bytes, "The sizes of those objects."),
        PICOQL_INT(struct site, continued_bytes, NULL),
        PICOQL_COMPUTED("is_changeable", PICOQL_INTEGER, site_is_changeable, NULL),
        PICOQL_COMPUTED("has_hosts", PICOQL_INTEGER, site_has_hosts, NULL)),
};
