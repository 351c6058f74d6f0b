// `resident`: what the program's resident set is made of.
//
//     SELECT kind, bytes FROM resident ORDER BY bytes DESC;
//
// Mappings, stacks and modules claim their pages. The anonymous memory that is left is the allocator's. A
// native program is not stopped for this, so its pages are read a moment after its blocks.
#include "memq/tables/resident/resident.h"

#include "memq/recording/heap/heap.h"
#include "memq/tables/resident/blocks.h"

enum resident_kind { HEAP_LIVE, HEAP_FREE, MAPPED, STACK, MODULE, OTHER, RESIDENT_KINDS };

static const char *const kind_names[] = {"heap_live", "heap_free", "mmap", "stack", "module", "other"};

struct census {
    struct resident_areas areas;
    uint64_t by_kind[RESIDENT_KINDS];  // with all of the heap as free
    uint64_t total, peak;
    uint64_t *by_site;
    ARRAY(uint64_t) by_object;
    struct key_index object_index;
};

static bool note_claim(struct census *census, const struct object *object, uint64_t bytes) {
    uint64_t *own = ARRAY_AT_KEY(&census->by_object, &census->object_index, object->id);
    if (own) *own = min_u64(bytes, object->size);
    if (own && is_real_site(object->site_id)) census->by_site[object->site_id] += *own;
    return own;
}

static bool claim_objects(struct census *census, enum object_kind kind, enum resident_kind as) {
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; object < end; object++) {
        if (!object->end || object->kind != kind) continue;
        uint64_t bytes = areas_claim(&census->areas, object_address(object),
                                     kind == OBJECT_MMAP ? round_up(object->end, ARENA_PAGE) : object->end);
        census->by_kind[as] += bytes;
        if (!note_claim(census, object, bytes)) return false;
    }
    return true;
}

static enum resident_kind kind_of_rest(const struct resident_area *area) {
    if (area->use == AREA_STACK) return STACK;
    for (uint32_t id = 1; id < MODULE_COUNT; id++)
        if (area->start >= round_down(MODULES[id].start, ARENA_PAGE) &&
            area->end <= round_up(MODULES[id].end, ARENA_PAGE))
            return MODULE;
    // The blocks of an allocator inside the program may be unknown.
    return area->use == AREA_ANONYMOUS && !(RUN->notices & NOTICE_OWN_MALLOC) ? HEAP_FREE : OTHER;
}

static void add_up(struct census *census) {
    uint64_t own = 0;
    for (size_t i = 0; i < census->areas.list.count; i++) {
        const struct resident_area *area = &census->areas.list.items[i];
        *(area->use == AREA_OF_MEMQ ? &own : &census->by_kind[kind_of_rest(area)]) += area->unclaimed_bytes;
    }
    for (int kind = 0; kind < RESIDENT_KINDS; kind++) census->total += census->by_kind[kind];
    census->peak = max_u64(max_u64(areas_high_water_mark(), own) - own, census->total);
}

static bool take_census(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    struct census *census = data;
    if (!snapshot->has_memory || snapshot->is_torn) return true;
    if (!(census->by_site = calloc(SITE_COUNT + 1, sizeof *census->by_site)) || !areas_read(&census->areas) ||
        !claim_objects(census, OBJECT_MMAP, MAPPED))
        return false;
    if (run_is_native()) {
        if (!claim_objects(census, OBJECT_STACK, STACK) || !claim_objects(census, OBJECT_GLOBAL, MODULE))
            return false;
        add_up(census);
    }
    return !census->areas.has_failed;
}

static void release_census(void *data) {
    struct census *census = data;
    areas_deinit(&census->areas);
    free(census->by_site);
    free(census->by_object.items);
    key_index_deinit(&census->object_index);
}

static struct derived derived_census = DERIVED(struct census, take_census, release_census);

// What takes a look at every heap block.
struct heap_census {
    double *pinned_by_site;  // NULL if unknown
    uint64_t live_bytes;
};

static bool take_heap_census(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct heap_census *heap = data;
    const struct census *census = derived_get(&derived_census, snapshot, scan);
    if (!census || !census->areas.list.count) return census;
    struct resident_areas pages = {0};
    heap->live_bytes = min_u64(blocks_resident_bytes(&pages), census->by_kind[HEAP_FREE]);
    // A sample does not tell what else is on a block's page.
    bool is_taken = RUN->settings.sample_bytes
                        ? !pages.has_failed
                        : (heap->pinned_by_site = calloc(SITE_COUNT + 1, sizeof(double))) &&
                              blocks_add_pinned(&pages, heap->pinned_by_site);
    areas_deinit(&pages);
    return is_taken;
}

static struct derived derived_heap = DERIVED(struct heap_census, take_heap_census, free_first_member);

#define FROM_CENSUS(applies, value)                                                                          \
    __extension__({                                                                                          \
        const struct census *census = (applies) ? derived_get(&derived_census, snapshot, NULL) : NULL;       \
        census && census->areas.list.count ? picoql_integer(value)                                           \
        : census || !(applies)             ? picoql_null()                                                   \
                                           : out_of_memory();                                                            \
    })

struct picoql_value resident_total(const struct snapshot *snapshot) {
    return FROM_CENSUS(run_is_native(), census->total);
}

// The collector's latest reading outlasts a program that is killed.
struct picoql_value resident_peak(const struct snapshot *snapshot) {
    uint64_t seen = RUN->native.peak_resident_bytes;
    struct picoql_value peak = FROM_CENSUS(run_is_native(), max_u64(census->peak, seen));
    return peak.type == PICOQL_NULL && seen ? picoql_integer(seen) : peak;
}

struct picoql_value resident_of_object(const struct snapshot *snapshot, const struct object *object) {
    return FROM_CENSUS(object->kind == OBJECT_MMAP || (run_is_native() && (object->kind == OBJECT_STACK ||
                                                                           object->kind == OBJECT_GLOBAL)),
                       census->by_object.items[key_index_find(&census->object_index, object->id)]);
}

struct picoql_value resident_of_site(const struct snapshot *snapshot, const struct site *site) {
    if (site->kind == OBJECT_MMAP && !site->live_bytes) return picoql_integer(0);
    return FROM_CENSUS(site->kind == OBJECT_MMAP, census->by_site[site - SITES]);
}

struct picoql_value resident_pinned_by(const struct snapshot *snapshot, const struct site *site) {
    if (!run_is_native() || site->kind != OBJECT_HEAP || RUN->settings.sample_bytes) return picoql_null();
    const struct heap_census *heap = derived_get(&derived_heap, snapshot, NULL);
    if (!heap) return out_of_memory();
    return heap->pinned_by_site ? picoql_integer((int64_t)heap->pinned_by_site[site - SITES]) : picoql_null();
}

static struct picoql_value bytes_of_kind(const struct snapshot *snapshot, enum resident_kind kind) {
    const struct heap_census *heap = derived_get(&derived_heap, snapshot, NULL);
    if (!heap) return out_of_memory();
    return FROM_CENSUS(true, kind == HEAP_LIVE
                                 ? heap->live_bytes
                                 : census->by_kind[kind] - (kind == HEAP_FREE ? heap->live_bytes : 0));
}

static const char *needs_native(void *context, bool saving) {
    (void)context, (void)saving;
    return run_is_native() ? NULL : "this table needs a run with --native";
}

typedef const char *kind_name;

ROWS(kinds, kind_names, RESIDENT_KINDS)
COLUMN(row_kind, kind_name, picoql_text(*row))
COLUMN(row_bytes, kind_name, bytes_of_kind(snapshot, row - kind_names))

const struct picoql_table resident_table = {
    .name = "resident",
    .doc = "One row per kind of resident memory. They add up to `process.resident_bytes`. Needs --native.",
    .array = list_kinds,
    .unavailable = needs_native,
    .typical_rows = RESIDENT_KINDS,
    .merge = ROWS_KEPT,
    .columns =
        PICOQL_COLUMNS(PICOQL_COMPUTED("kind", PICOQL_TEXT, row_kind,
                                       "heap_live, heap_free (the allocator's pages that no live block uses, "
                                       "and its overhead), mmap, stack, module or other.",
                                       MERGE_COPY),
                       PICOQL_COMPUTED("bytes", PICOQL_INTEGER, row_bytes,
                                       "Bytes in memory; NULL if the program was killed.", MERGE_COPY)),
};
