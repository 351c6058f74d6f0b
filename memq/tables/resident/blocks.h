// How the live heap blocks lie on the pages that are in memory.
#pragma once

#include "memq/tables/resident/areas.h"

// Their bytes on such pages; an estimate with --sample.
uint64_t blocks_resident_bytes(struct resident_areas *areas);

// Adds the free bytes of each such page, in equal parts, to the sites of its blocks. False when memory runs
// out.
bool blocks_add_pinned(struct resident_areas *areas, double *by_site);
