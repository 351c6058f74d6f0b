#include "memq/recording/heap/sites.h"

#include "memq/recording/heap/heap.h"

struct amount site_at_peak(const struct site *site) {
    return site->peak_epoch == HEAP->peak_epoch ? site->at_peak : site_live(site);
}

uint64_t site_size_key(const struct site *site, uint64_t size) {
    bool is_exact = !size || site->sizes.count < SITE_MAX_EXACT_SIZES || map_get(&site->sizes, size + 1);
    return is_exact ? size + 1 : SIZE_KEY_BUCKET + size_bucket(size);
}

uint32_t sites_family(uint32_t id) {
    while (SITES[id].family_parent) id = SITES[id].family_parent;
    return id;
}

void waste_add(struct waste *sum, const struct byte_states *states, uint64_t spare) {
    sum->unused += max_u64(states->unwritten, states->untouched);
    sum->spare += spare;
    sum->unread += states->unread;
}
