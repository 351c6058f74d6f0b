// The caches of this machine's first processor, as Linux describes them. Valgrind's own figures come from
// cpuid leaves that misdescribe the last level of recent AMD processors.
#pragma once

#include "memq/analyses/cache/geometry.h"

// Gives a common shape to each cache that is not described.
void machine_geometries(struct cache_geometry geometries[CACHE_LEVELS]);
