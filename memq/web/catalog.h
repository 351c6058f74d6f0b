// What the pages are told of a target, other than by their own SQL. Each returns a new reference, or NULL.
#pragma once

#include <time.h>

#include "memq/client/target.h"

// Never holds the program.
json_t *catalog_status(struct target *target, struct picoql_error *error);

// The public tables, with their columns, and memq's SQL functions.
json_t *catalog_schema(struct target *target, struct picoql_error *error);

json_t *catalog_scripts(struct picoql_error *error);

// What the status says of the baseline: the time of a mark, or else the file, or else null.
json_t *catalog_baseline(const char *path, time_t marked_at);
