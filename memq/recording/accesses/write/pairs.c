#include "memq/recording/accesses/write/pairs.h"

#include "memq/recording/arena/write/map.h"

void pairs_replace(struct pair *pair, uint32_t point, uint32_t origin, uint64_t count) {
    struct pair old = *pair;
    uint64_t *total = old.point ? map_at(&PAIRS->counts, pair_key(old.point, old.origin)) : NULL;
    pair->count = 0;
    publish_fence();
    if (total) *total += old.count;
    pair->point = point;
    pair->origin = origin;
    publish_fence();
    pair->count = count;
}
