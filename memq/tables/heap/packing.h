// Saves the rows of `_objects` and `_leaks` in about a quarter of the space, for a heap of very many blocks.
// Both become the views in sql/packing, over the three tables of packing.c.
#pragma once

#include "memq/tables/base/snapshot.h"
#include "picoql/save.h"

bool packing_is_due(void);

// As picoql_save.
bool packing_save(const struct picoql_schema *schema, struct snapshot *snapshot, const char *path,
                  struct picoql_save_options options, struct picoql_error *error);
