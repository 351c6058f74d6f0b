// A hash map from non-zero 64-bit keys to 64-bit values, in the arena. All zeros is an empty map.
#pragma once

#include "memq/recording/arena/basics.h"

struct map_entry {
    uint64_t key;  // 0 when vacant
    uint64_t value;
};

struct map {
    // The entries' address with log2 of their number in the top byte: one store publishes both.
    uint64_t table;
    uint64_t count;
};

static inline struct map_entry *map_entries(const struct map *map) {
    return (struct map_entry *)(map->table << 8 >> 8);
}

static inline uint64_t map_capacity(const struct map *map) {
    return map->table ? 1ULL << (map->table >> 56) : 0;
}

static inline uint64_t map_home(uint64_t key, uint64_t capacity) { return hash_mix(0, key) & (capacity - 1); }

// The entry that has `key`, or the vacant one where it belongs.
static inline struct map_entry *map_probe(struct map_entry *entries, uint64_t capacity, uint64_t key) {
    uint64_t index = map_home(key, capacity);
    while (entries[index].key && entries[index].key != key) index = (index + 1) & (capacity - 1);
    return &entries[index];
}

// The value for `key`, or 0.
static inline uint64_t map_get(const struct map *map, uint64_t key) {
    return map->table ? map_probe(map_entries(map), map_capacity(map), key)->value : 0;
}
