#include "memq/tables/heap/object_rows.h"

#include <wchar.h>

#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"

// The first few searches of a snapshot look through the arena. More suggest a join, which repays an index.
enum { SEARCHES_BEFORE_INDEX = 8 };

static const struct object_record *largest_with_row(size_t index) {
    const struct large_record *large = &FREED->largest[index];
    return large->record.id && !freed_is_recent(FREED, large) ? &large->record : NULL;
}

// In no particular order; NULL at the end. `position` starts at 0.
static const void *next_source(size_t *position) {
    for (size_t slots = SLOT_COUNT; *position < slots;) {
        const struct object *object = &OBJECTS[(*position)++];
        if (object->end && *position > FIRST_SLOT) return object;
    }
    for (size_t first = SLOT_COUNT, end = first + RECENT_COUNT; *position < end;) {
        const struct object_record *record = &RECENT[(*position)++ - first];
        if (record->id) return record;
    }
    for (size_t first = SLOT_COUNT + RECENT_COUNT; *position < first + FREED->largest_count;) {
        const struct object_record *record = largest_with_row((*position)++ - first);
        if (record) return record;
    }
    return NULL;
}

uint64_t object_rows_dropped(void) {
    uint64_t kept = min_u64(FREED->count, FREED->capacity);
    for (size_t i = 0; i < FREED->largest_count; i++) kept += largest_with_row(i) != NULL;
    return FREED->count - min_u64(kept, FREED->count);
}

struct object_index {
    ARRAY(struct keyed) sorted;
};

static bool build_index(struct object_index *index, bool by_address) {
    if (!ARRAY_RESERVE(&index->sorted, SLOT_COUNT + RECENT_COUNT + LARGEST_KEPT)) return false;
    size_t count = 0, position = 0;
    for (const void *source; (source = next_source(&position));)
        index->sorted.items[count++] =
            (struct keyed){by_address ? source_address(source) : SOURCE_MEMBER(source, id), source};
    index->sorted.count = count;
    return sort_keyed(index->sorted.items, count);
}

static bool build_id_index(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    return (void)snapshot, (void)scan, build_index(data, false);
}
static bool build_address_index(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    return (void)snapshot, (void)scan, build_index(data, true);
}
static struct derived id_index = DERIVED(struct object_index, build_id_index, free_first_member);
static struct derived address_index = DERIVED(struct object_index, build_address_index, free_first_member);

static bool deserves_index(const struct snapshot *snapshot, const struct derived *index) {
    static _Thread_local uint64_t epoch, searches;
    if (epoch != snapshot->epoch) epoch = snapshot->epoch, searches = 0;
    return derived_is_ready(index, snapshot) || ++searches > SEARCHES_BEFORE_INDEX;
}

static bool search_index(struct object_search *search, struct picoql_scan *scan, struct derived *derived,
                         uint64_t low, uint64_t high) {
    const struct object_index *index = derived_get(derived, scan->context, scan);
    if (!index) return false;
    const struct keyed *items = index->sorted.items;
    search->next = items + keyed_lower_bound(items, index->sorted.count, low);
    search->end = items + keyed_lower_bound(items, index->sorted.count, high + 1);
    return true;
}

bool object_search_all_by_id(struct object_search *search, struct picoql_scan *scan) {
    return search_index(search, scan, &id_index, 0, INT64_MAX);
}

const struct keyed *object_rows_by_id(const struct snapshot *snapshot, size_t *count) {
    const struct object_index *index = derived_get(&id_index, snapshot, NULL);
    *count = index ? index->sorted.count : 0;
    return index ? index->sorted.items : NULL;
}

static const void *find_by_id(uint64_t id) {
    const wchar_t *tags = (const wchar_t *)OBJECT_TAGS, *end = tags + SLOT_COUNT;
    for (const wchar_t *tag = tags + FIRST_SLOT; (tag = wmemchr(tag, (wchar_t)id, end - tag)); tag++)
        if (OBJECTS[tag - tags].end && OBJECTS[tag - tags].id == id) return &OBJECTS[tag - tags];
    size_t position = SLOT_COUNT;
    const struct object_record *record;
    while ((record = next_source(&position)) && record->id != id) continue;
    return record;
}

bool object_search_id(struct object_search *search, struct picoql_scan *scan, uint64_t id) {
    if (deserves_index(scan->context, &id_index)) return search_index(search, scan, &id_index, id, id);
    search->found[0].value = find_by_id(id);
    search->next = search->found;
    search->end = search->found + (search->found[0].value != NULL);
    return true;
}

// Only pool blocks can hide one another at an address, so without them the layers know every live object.
// The native recorder keeps heap blocks out of them.
static void find_live_at(struct object_search *search, uint64_t address) {
    struct keyed *found = search->found;
    for (enum object_kind kind = OBJECT_HEAP; kind < OBJECT_OTHER; kind++) {
        const struct object *object = address_map_find(kind, address);
        if (object) found++->value = object;
    }
    search->next = search->found;
    search->end = found;
    search->position = SLOT_COUNT;
}

bool object_search_addresses(struct object_search *search, struct picoql_scan *scan,
                             struct picoql_bounds bounds) {
    const struct snapshot *snapshot = scan->context;
    bool is_bounded = bounds.low != INT64_MIN || bounds.high != INT64_MAX;
    if (is_bounded && deserves_index(scan->context, &address_index))
        return search_index(search, scan, &address_index, bounds.low < 0 ? 0 : bounds.low,
                            bounds.high < 0 ? 0 : bounds.high);
    search->position = FIRST_SLOT;
    search->addresses = bounds;
    if (bounds.low == bounds.high && !snapshot->is_torn && !HEAP->pools.count && !run_is_native())
        find_live_at(search, bounds.low);
    return true;
}

const void *object_search_next(struct object_search *search) {
    if (search->next < search->end) return search->next++->value;
    for (const void *source; search->position && (source = next_source(&search->position));) {
        int64_t address = source_address(source);
        if (address >= search->addresses.low && address <= search->addresses.high) return source;
    }
    return NULL;
}
