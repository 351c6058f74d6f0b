// `objects`: every live object, and the freed ones that are kept.
//
//     SELECT size, unwritten_bytes FROM objects WHERE kind = 'heap' ORDER BY size DESC LIMIT 10;
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/validity/validity.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/resident/resident.h"

// A save goes in order of id, which spares SQLite from splitting pages.
static bool start_objects(struct picoql_scan *scan, void *state) {
    if (scan->saving) return object_search_all_by_id(state, scan);
    struct picoql_bounds id = picoql_scan_bounds(scan, "id");
    if (id.low == id.high) return object_search_id(state, scan, id.low);
    return object_search_addresses(state, scan, picoql_scan_bounds(scan, "address"));
}

static const void *next_object(struct picoql_scan *scan, void *state) {
    (void)scan;
    return object_search_next(state);
}

// Adds the accesses that the translations resolved by themselves.
static bool add_resolved_counts(const struct snapshot *snapshot, const void *source, struct counts *counts) {
    if (SOURCE_MEMBER(source, kind) == OBJECT_STACK) {
        struct counts stack_relative;
        if (!costs_of_thread(snapshot, SOURCE_MEMBER(source, thread_id), true, &stack_relative)) return false;
        counts_add(counts, &stack_relative);
        return true;
    }
    const struct costs *costs = costs_get(snapshot);
    for (size_t i = 0; costs && i < costs->segments.count; i++)
        if (costs->segments.items[i].object_id == SOURCE_MEMBER(source, id))
            counts_add(counts, &costs->segments.items[i].counts);
    return costs;
}

static bool source_counts(const struct snapshot *snapshot, const void *source, struct counts *counts) {
    if (live_object(source)) {
        object_counts(source, counts);
        accesses_add_pending(source, counts);
    } else {
        *counts = ((const struct object_record *)source)->counts;
    }
    return is_real_site(SOURCE_MEMBER(source, site_id)) || add_resolved_counts(snapshot, source, counts);
}

static bool has_states(const void *source) {
    return live_object(source) ? has_byte_states(live_object(source)->kind)
                               : ((const struct object_record *)source)->has_states;
}

// Three columns ask in turn, and a large block takes a while.
static bool source_states(const struct snapshot *snapshot, const void *source, struct byte_states *states) {
    static _Thread_local struct {
        const void *source;
        uint64_t epoch;
        struct byte_states states;
    } latest;
    if (live_object(source) && (latest.source != source || latest.epoch != snapshot->epoch)) {
        latest.states = object_byte_states(source);
        latest.source = source;
        latest.epoch = snapshot->epoch;
    }
    *states = live_object(source) ? latest.states : ((const struct object_record *)source)->bytes;
    return true;
}

static struct picoql_value count_invalid(const void *source, bool is_partly_defined) {
    const struct object *live = live_object(source);
    bool is_known = live ? has_byte_states(live->kind) : ((const struct object_record *)source)->has_states;
    if (!is_known || !validity_is_recorded()) return picoql_null();
    struct validity_counts counts = live ? validity_count(object_address(live), live->end)
                                         : FREED_VALIDITY[freed_position(FREED, source)];
    return picoql_integer(is_partly_defined ? counts.partly_defined : counts.undefined);
}

static const char *source_name(const void *source) {
    if (!live_object(source)) return ((const struct object_record *)source)->name;
    const struct extras *extras = object_find_extras(source);
    return extras ? extras->name : NULL;
}

COUNTS_FUNCTIONS(source_counts)
STATES_FUNCTIONS(source_states, has_states)
COLUMN(id, void, picoql_integer(SOURCE_MEMBER(row, id)))
COLUMN(kind, void, picoql_text(object_kind_name(SOURCE_MEMBER(row, kind))))
COLUMN(name, void, picoql_text(source_name(row)))
COLUMN(address, void, picoql_integer(source_address(row)))
COLUMN(size, void, picoql_integer(SOURCE_MEMBER(row, size)))
COLUMN(site_id, void, integer_if(is_real_site(SOURCE_MEMBER(row, site_id)), SOURCE_MEMBER(row, site_id)))
COLUMN(thread_id, void, picoql_integer(SOURCE_MEMBER(row, thread_id)))
COLUMN(allocated_at, void, picoql_integer(SOURCE_MEMBER(row, allocated_at)))
COLUMN(freed_at, struct object_record, live_object(row) ? picoql_null() : picoql_integer(row->freed_at))
COLUMN(previous_id, void, integer_if(SOURCE_MEMBER(row, previous_id), SOURCE_MEMBER(row, previous_id)))
COLUMN(resident_bytes, void, live_object(row) ? resident_of_object(snapshot, row) : picoql_null())
COLUMN(undefined_bytes, void, count_invalid(row, false))
COLUMN(partly_defined_bytes, void, count_invalid(row, true))

const struct picoql_table objects_table = {
    .name = "_objects",
    .cursor = {.state_size = sizeof(struct object_search), .start = start_objects, .next = next_object},
    .typical_rows = 200000,
    .merge = ROWS_OF_OBJECTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, id, "A serial number, never reused.", .unique = true,
                        .pushdown = PICOQL_KEY),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, kind, "heap, pool, mmap, stack or global."),
        PICOQL_COMPUTED("name", PICOQL_TEXT, name,
                        "From MEMQ_NAME; else the path of a mapped file or of a segment's module."),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, address, "Of its first byte.", .pushdown = PICOQL_RANGE,
                        .indexed_from = 200000),
        PICOQL_COMPUTED("size", PICOQL_INTEGER, size, "Bytes requested."),
        PICOQL_COMPUTED("site_id", PICOQL_INTEGER, site_id,
                        "Where it was allocated; NULL for stack and global.", .indexed = true),
        PICOQL_COMPUTED("thread_id", PICOQL_INTEGER, thread_id, "The thread that allocated it."),
        PICOQL_COMPUTED("allocated_at", PICOQL_INTEGER, allocated_at, "When, in `process.time_unit`."),
        PICOQL_COMPUTED("freed_at", PICOQL_INTEGER, freed_at, "When it was freed; NULL while it lives."),
        PICOQL_COMPUTED("previous_id", PICOQL_INTEGER, previous_id,
                        "The object that a realloc or mremap made it from."),
        COMPUTED_COUNTS_COLUMNS(source_counts), COMPUTED_STATES_COLUMNS(source_states),
        PICOQL_COMPUTED("undefined_bytes", PICOQL_INTEGER, undefined_bytes,
                        "Bytes with no defined bit; of a freed object, at its free. Needs --collect=errors."),
        PICOQL_COMPUTED("partly_defined_bytes", PICOQL_INTEGER, partly_defined_bytes,
                        "Bytes with both defined and undefined bits; likewise."),
        PICOQL_COMPUTED(
            "resident_bytes", PICOQL_INTEGER, resident_bytes,
            "Of a live mapping, the bytes that are in memory. With --native, also of a stack or segment.")),
};
