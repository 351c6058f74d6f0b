// Where a site's advice belongs, if its own Place is not the line to change.
#pragma once

#include "memq/tables/base/snapshot.h"
#include "memq/tables/heap/shapes.h"

enum { LARGE_CONTAINER_BYTES = 64 << 10 };

struct advice_place {
    struct shape shape;
    struct doublings doublings;  // the site's, if they are a container's growth; else none
    // Its part, by bytes allocated, of the peak that it has together with its group of sites; else 0.
    double peak_share;
    uint32_t caller;   // the Place that calls a wrapper such as xmalloc; else 0
    uint32_t growth;   // for a site whose containers grow, the one Place for all the sites that they grow at
    bool grows_large;  // one of those containers reached LARGE_CONTAINER_BYTES
};

// NULL when memory runs out.
const struct advice_place *advice_place_of(const struct snapshot *snapshot, const struct site *site);
