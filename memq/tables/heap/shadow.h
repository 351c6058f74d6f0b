// What the `shadow` table leaves out, for `notices`.
#pragma once

#include "memq/tables/base/snapshot.h"

enum { INTERPRETER_KEPT_RUNS = 32 };

struct shadow_gaps {
    uint64_t cut_objects;      // that lack some runs
    uint64_t omitted_objects;  // live ones that a save leaves out
};

bool shadow_find_gaps(struct picoql_scan *scan, struct shadow_gaps *gaps);
