// The part of the timeline that `site_timeline`, which is about the heap, leaves out.
#pragma once

#include "memq/tables/base/columns.h"

// For a site that maps memory or takes pool blocks, the JSON object from each `at` in the timeline to
// its live bytes then. The same sites are left out as `site_timeline` would leave out. NULL for a heap site.
struct picoql_value timeline_of_site(const struct snapshot *snapshot, const struct site *site);
