#include "memq/recording/arena/write/map.h"

#include "memq/recording/arena/write/arena.h"

enum { MIN_CAPACITY = 4 };

static void grow(struct map *map) {
    struct map_entry *old = map_entries(map);
    uint64_t old_capacity = map_capacity(map), capacity = max_u64(2 * old_capacity, MIN_CAPACITY);
    struct map_entry *entries = arena_allocate(capacity * sizeof *entries);
    for (uint64_t i = 0; i < old_capacity; i++)
        if (old[i].key) *map_probe(entries, capacity, old[i].key) = old[i];
    publish_fence();
    map->table = (uint64_t)floor_log2(capacity) << 56 | (uint64_t)entries;
    arena_release(old, old_capacity * sizeof *old);
}

uint64_t *map_at(struct map *map, uint64_t key) {
    if (unlikely(4 * map->count >= 3 * map_capacity(map))) grow(map);
    struct map_entry *entry = map_probe(map_entries(map), map_capacity(map), key);
    if (!entry->key) {
        entry->key = key;
        map->count++;
    }
    return &entry->value;
}

// Closes the gap by moving later entries back, so that there are no tombstones.
void map_remove(struct map *map, uint64_t key) {
    if (!map->table) return;
    struct map_entry *entries = map_entries(map);
    uint64_t capacity = map_capacity(map), mask = capacity - 1;
    uint64_t gap = map_probe(entries, capacity, key) - entries;
    if (!entries[gap].key) return;
    for (uint64_t next = (gap + 1) & mask; entries[next].key; next = (next + 1) & mask) {
        if (((next - map_home(entries[next].key, capacity)) & mask) < ((next - gap) & mask)) continue;
        entries[gap] = entries[next];
        gap = next;
    }
    entries[gap] = (struct map_entry){0};
    map->count--;
}
