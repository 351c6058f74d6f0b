// `shadow`: each object's bytes, as runs in one state.
//
//     SELECT byte_offset, size FROM shadow WHERE object_id = 42 AND NOT written;
#include "memq/tables/heap/shadow.h"

#include "memq/recording/heap/heap.h"
#include "memq/recording/validity/validity.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/names/stacks.h"

// The sources that have runs, by position: the slots, then the largest freed objects.
static size_t source_count(void) { return SLOT_COUNT + FREED->largest_count; }

static const void *source_at(size_t position) {
    if (position < SLOT_COUNT) {
        const struct object *object = &OBJECTS[position];
        return object->end && has_byte_states(object->kind) ? object : NULL;
    }
    const struct large_record *large = &FREED->largest[position - SLOT_COUNT];
    return large->record.id && large->record.has_states ? large : NULL;
}

static bool saves_only_largest(const struct picoql_scan *scan) {
    return scan->saving && !(RUN->settings.saved_extras & SAVE_SHADOW);
}

struct selection {
    ARRAY(struct keyed) largest;
    uint64_t omitted_objects;
};

// Cuts the candidates down to the largest; they are gathered up to a few times that between cuts.
static bool keep_largest(struct selection *selection, uint64_t *size_to_beat) {
    if (!sort_keyed(selection->largest.items, selection->largest.count)) return false;
    if (selection->largest.count <= LARGEST_KEPT) return true;
    selection->largest.count = LARGEST_KEPT;
    *size_to_beat = ~selection->largest.items[LARGEST_KEPT - 1].key + 1;
    return true;
}

static bool select_largest(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct selection *selection = data;
    uint64_t size_to_beat = 0;
    for (size_t position = 0, count = source_count(); position < count; position++) {
        const void *source = source_at(position);
        selection->omitted_objects += source && live_object(source);
        if (!source || SOURCE_MEMBER(source, size) < size_to_beat) continue;
        struct keyed candidate = {~(uint64_t)SOURCE_MEMBER(source, size), source};
        if (!ARRAY_PUSH(&selection->largest, candidate)) return false;
        if (selection->largest.count == 8 * LARGEST_KEPT && !keep_largest(selection, &size_to_beat))
            return false;
    }
    if (!keep_largest(selection, &size_to_beat)) return false;
    for (size_t i = 0; i < selection->largest.count; i++)
        selection->omitted_objects -= live_object(selection->largest.items[i].value) != NULL;
    return true;
}

static struct derived derived_selection = DERIVED(struct selection, select_largest, free_first_member);

struct run_row {
    uint64_t object_id, byte_offset, size;
    bool written, read;
    int defined_bits;  // or -1
};

// Past `max_runs`, it skips to the last run, since an unused tail is what people look for.
struct run_walk {
    const void *source;
    uint64_t run_count, max_runs;
    uint64_t same_bits_end;  // of the bytes from the present run on whose defined bits are alike
    bool has_skipped;
    struct run_row row;
};

// An interpreter's hash tables have thousands of runs each, which the program can do nothing about.
static bool is_interpreters(const void *source) {
    uint32_t site = SOURCE_MEMBER(source, site_id);
    if (!RUN->interpreter.has_run || !is_real_site(site)) return false;
    const struct stack_summary *summary = stacks_summary(SITES[site].stack);
    return summary && summary->is_interpreters;
}

static void begin_runs(struct run_walk *walk, const void *source, bool is_capped) {
    *walk = (struct run_walk){.source = source, .max_runs = is_capped ? MAX_KEPT_RUNS : UINT64_MAX};
    if (!source) return;
    walk->row.object_id = SOURCE_MEMBER(source, id);
    if (!live_object(source)) walk->max_runs = ((const struct large_record *)source)->run_count;
    if (is_capped && is_interpreters(source)) walk->max_runs = min_u64(walk->max_runs, INTERPRETER_KEPT_RUNS);
}

static bool next_run(struct run_walk *walk) {
    uint64_t offset = walk->row.byte_offset + walk->row.size;
    if (!walk->source || offset >= SOURCE_MEMBER(walk->source, size)) return false;
    const struct object *object = live_object(walk->source);
    const struct large_record *large = walk->source;
    struct byte_run run;
    if (walk->run_count < walk->max_runs) {
        run = object ? validity_byte_run(object_address(object) + offset, object->end, &walk->same_bits_end)
                     : large->runs[walk->run_count];
    } else {
        run = object ? validity_last_byte_run(object_address(object), object->end)
              : large->run_count == MAX_KEPT_RUNS ? large->last_run
                                                  : large->runs[large->run_count - 1];
        uint64_t last_offset = SOURCE_MEMBER(walk->source, size) - run.size;
        walk->has_skipped = last_offset > offset;
        offset = last_offset;
    }
    walk->run_count++;
    walk->row = (struct run_row){walk->row.object_id, offset, run.size, run.written, run.read, -1};
    if (validity_is_recorded()) walk->row.defined_bits = UINT8_MAX - run.undefined_bits;
    return true;
}

struct shadow_cursor {
    const struct selection *selection;  // NULL for all sources
    size_t position, end;
    struct run_walk runs;
};

static const void *large_record_of(uint64_t id) {
    for (size_t position = SLOT_COUNT; position < source_count(); position++)
        if (source_at(position) && FREED->largest[position - SLOT_COUNT].record.id == id)
            return source_at(position);
    return NULL;
}

static bool start_object(struct picoql_scan *scan, struct shadow_cursor *cursor, uint64_t id) {
    struct object_search search = {0};
    if (!object_search_id(&search, scan, id)) return false;
    const void *source = object_search_next(&search);
    if (!source || !has_byte_states(SOURCE_MEMBER(source, kind))) return true;
    bool may_be_large = SOURCE_MEMBER(source, size) + 1 >= FREED->size_to_beat;
    begin_runs(&cursor->runs,
               live_object(source) ? source
               : may_be_large      ? large_record_of(id)
                                   : NULL,
               false);
    return true;
}

static bool start_shadow(struct picoql_scan *scan, void *state) {
    struct shadow_cursor *cursor = state;
    struct picoql_bounds id = picoql_scan_bounds(scan, "object_id");
    if (id.low == id.high) return start_object(scan, cursor, id.low);
    if (saves_only_largest(scan) &&
        !(cursor->selection = derived_get(&derived_selection, scan->context, scan)))
        return false;
    cursor->end = cursor->selection ? cursor->selection->largest.count : source_count();
    return true;
}

static bool next_source(struct shadow_cursor *cursor) {
    if (cursor->position == cursor->end) return false;
    size_t position = cursor->position++;
    begin_runs(&cursor->runs,
               cursor->selection ? cursor->selection->largest.items[position].value : source_at(position),
               cursor->selection);
    return true;
}

static const void *next_shadow(struct picoql_scan *scan, void *state) {
    struct shadow_cursor *cursor = state;
    while (!next_run(&cursor->runs)) {
        if (!next_source(cursor)) return NULL;
        picoql_scan_progress(scan, cursor->position, cursor->end);
    }
    return &cursor->runs.row;
}

bool shadow_find_gaps(struct picoql_scan *scan, struct shadow_gaps *gaps) {
    struct shadow_cursor cursor = {.position = SLOT_COUNT, .end = source_count()};
    *gaps = (struct shadow_gaps){0};
    if (saves_only_largest(scan)) {
        const struct selection *selection = derived_get(&derived_selection, scan->context, scan);
        if (!selection) return false;
        cursor = (struct shadow_cursor){.selection = selection, .end = selection->largest.count};
        gaps->omitted_objects = selection->omitted_objects;
    }
    while (next_source(&cursor)) {
        while (next_run(&cursor.runs)) continue;
        gaps->cut_objects += cursor.runs.has_skipped;
    }
    return true;
}

// In the order of objects and offsets, where both fit; else negative.
static int64_t shadow_rowid(const void *row) {
    const struct run_row *run = row;
    if (run->object_id <= INT32_MAX && run->byte_offset <= UINT32_MAX)
        return (int64_t)(run->object_id << 32 | run->byte_offset);
    return (int64_t)(hash_mix(hash_mix(0, run->object_id), run->byte_offset) | 1ULL << 63);
}

const struct picoql_table shadow_table = {
    .name = "shadow",
    .unavailable = needs_valgrind,
    .doc = "One row per longest run of a heap or pool object's bytes in one state. Live, it has every live "
           "object and the largest freed ones; saved, the 1,000 largest of both. A freed or saved object "
           "keeps its first 2,048 runs and its last. Saved, a block of Python's keeps its first 32 and its "
           "last.",
    .cursor = {.state_size = sizeof(struct shadow_cursor),
               .row_size = sizeof(struct run_row),
               .start = start_shadow,
               .next = next_shadow},
    .typical_rows = 1000000,
    .rowid = shadow_rowid,
    .merge = ROWS_OF_OBJECTS,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct run_row, object_id, "The object.", .pushdown = PICOQL_KEY, .indexed = true),
        PICOQL_INT(struct run_row, byte_offset, "Where in it the run starts."),
        PICOQL_INT(struct run_row, size, "Bytes in the run."),
        PICOQL_INT(struct run_row, written, "1 if they were written; calloc's zeroing is no write."),
        PICOQL_INT(struct run_row, read, "1 if they were read."),
        PICOQL_INT(struct run_row, defined_bits,
                   "0 to 255: a 1 for each bit that is defined in each of them. Of a freed object, at its "
                   "free. Needs --collect=errors.",
                   PICOQL_NULL_IF(-1))),
};
