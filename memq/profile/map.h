// A hash map from non-zero 64-bit keys to 64-bit values, in the arena. All zeros is an empty map.
#ifndef MEMQ_PROFILE_MAP_H
#define MEMQ_PROFILE_MAP_H

#include "memq/profile/basics.h"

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

// The value for `key`, or 0.
uint64_t map_get(const struct map *map, uint64_t key);

// Where the value for `key` is kept, 0 at first. The address lasts until the map next changes.
uint64_t *map_at(struct map *map, uint64_t key);

void map_remove(struct map *map, uint64_t key);

#endif
