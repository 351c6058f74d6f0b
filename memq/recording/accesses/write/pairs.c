#include "memq/recording/accesses/write/pairs.h"

#include "memq/recording/arena/write/map.h"

// A kill in the middle may lose a count, but never gives it to another pair.
hot_inline struct pair exchange(struct pair *pair, struct pair new) {
    struct pair old = *pair;
    pair->count = 0;
    publish_fence();
    pair->access_site = new.access_site;
    pair->site_id = new.site_id;
    publish_fence();
    pair->count = new.count;
    return old;
}

void pairs_replace(struct pair *pair, uint32_t access_site, uint32_t site_id, uint64_t count) {
    struct pair old = exchange(pair, (struct pair){access_site, site_id, count});
    if (!old.access_site) return;
    struct map *counts = &PAIRS->counts;
    if (counts->table)
        __builtin_prefetch(map_entries(counts) +
                           map_home(pair_key(old.access_site, old.site_id), map_capacity(counts)));
    old = exchange(&PAIRS->cache[PAIR_CACHE_SIZE + PAIRS->evictions++ % PAIR_QUEUE_SIZE], old);
    if (old.access_site) *map_at(counts, pair_key(old.access_site, old.site_id)) += old.count;
}
