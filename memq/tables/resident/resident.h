// The columns of other tables that tell of resident memory. Each is NULL where it cannot be known.
#pragma once

#include "memq/tables/base/columns.h"

struct picoql_value resident_total(const struct snapshot *snapshot);
struct picoql_value resident_peak(const struct snapshot *snapshot);
struct picoql_value resident_of_object(const struct snapshot *snapshot, const struct object *object);
struct picoql_value resident_of_site(const struct snapshot *snapshot, const struct site *site);
struct picoql_value resident_pinned_by(const struct snapshot *snapshot, const struct site *site);
