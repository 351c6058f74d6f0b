// What the `shadow` table leaves out, for `notices`.
#ifndef MEMQ_TABLES_SHADOW_H
#define MEMQ_TABLES_SHADOW_H

#include "memq/tables/instant.h"

struct shadow_gaps {
    uint64_t cut_objects;      // that lack some runs
    uint64_t omitted_objects;  // live ones that a save leaves out
};

bool shadow_find_gaps(struct picoql_scan *scan, struct shadow_gaps *gaps);

#endif
