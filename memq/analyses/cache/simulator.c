#include "memq/analyses/cache/simulator.h"

#include "memq/analyses/cache/predictor.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/tool/valgrind/valgrind.h"

struct lru simulator_caches[CACHE_LEVELS];
static struct predictor predictor;

void simulator_init(const struct cache_geometry geometries[CACHE_LEVELS]) {
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        struct lru *cache = &simulator_caches[level];
        *cache = lru_shaped(&geometries[level]);
        cache->lines = VG_(calloc)("memq.cache", 1, lru_bytes(cache));
    }
}

void simulator_fetch(uint64_t line, struct cache_probe *probe) {
    if (likely(!lru_misses_line(&simulator_caches[CACHE_I1], line))) return;
    bool misses_ll = lru_misses(&simulator_caches[CACHE_LL], line, simulator_caches[CACHE_I1].line_size);
    if (ACCOUNTING->is_counting_off) return;
    probe->i1_misses++;
    probe->ll_misses += misses_ll;
}

// As `accesses` has it.
static uint32_t site_id_of(uint64_t address, const struct access_site *access_site) {
    if (access_site->kind == ACCESS_STACK) return PSEUDO_SITE(OBJECT_STACK);
    if (access_site->kind == ACCESS_GLOBAL) return PSEUDO_SITE(OBJECT_GLOBAL);
    return address_map_resolve(address)->site_id;
}

static __attribute__((noinline)) void miss_d1(uint64_t address, uint32_t access_site, uint32_t size) {
    bool misses_ll = lru_misses(&simulator_caches[CACHE_LL], address, size);
    if (ACCOUNTING->is_counting_off) return;
    uint64_t key = pair_key(access_site, site_id_of(address, &ACCESS_SITES[access_site]));
    ++*map_at(&CACHE->d1_misses, key);
    if (misses_ll) ++*map_at(&CACHE->ll_misses, key);
}

void simulator_access(uint64_t address, uint32_t access_site, uint32_t size) {
    if (unlikely(lru_misses(&simulator_caches[CACHE_D1], address, size))) miss_d1(address, access_site, size);
}

hot_inline void count_branch(struct cache_probe *probe, bool is_mispredicted) {
    if (unlikely(ACCOUNTING->is_counting_off)) return;
    probe->branches++;
    probe->mispredicts += is_mispredicted;
}

void simulator_branch(bool is_taken, struct cache_probe *probe) {
    count_branch(probe, predictor_misses_direction(&predictor, probe->address, is_taken));
}

void simulator_indirect_branch(uint64_t target, struct cache_probe *probe) {
    count_branch(probe, predictor_misses_target(&predictor, probe->address, target));
}
