#include "memq/recording/accesses/write/pairs.h"

#include "memq/recording/arena/write/map.h"

void pairs_replace(struct pair *pair, uint32_t access_site, uint32_t site_id, uint64_t count) {
    struct pair old = *pair;
    uint64_t *total = old.access_site ? map_at(&PAIRS->counts, pair_key(old.access_site, old.site_id)) : NULL;
    pair->count = 0;
    publish_fence();
    if (total) *total += old.count;
    pair->access_site = access_site;
    pair->site_id = site_id;
    publish_fence();
    pair->count = count;
}
