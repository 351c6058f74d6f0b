// Runs the program's fetches, accesses and branches through the models, and charges each miss.
//
// All threads share one set of caches. While MEMQ_COUNTING is off, the models learn and nothing is charged.
#pragma once

#include "memq/analyses/cache/lru.h"
#include "memq/analyses/cache/state.h"

extern struct lru simulator_caches[CACHE_LEVELS];

void simulator_init(const struct cache_geometry geometries[CACHE_LEVELS]);

// The translations call these.
void simulator_fetch(uint64_t line, struct cache_probe *probe);
void simulator_access(uint64_t address, uint32_t access_site, uint32_t size);
void simulator_branch(bool is_taken, struct cache_probe *probe);
void simulator_indirect_branch(uint64_t target, struct cache_probe *probe);
