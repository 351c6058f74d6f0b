// memq's schema: the tables over the arena, and the views in sql/schema over those.
//
// A table whose name starts with '_' stores ids, and a view of the same name without it adds the Place.
#pragma once

#include "picoql/schema.h"

// The tables of the core and of every analysis, in the order in which they are saved; NULL past the last.
const struct picoql_table *tables_at(size_t position);

// `table_at` is tables_at, or gives tables with the same columns. `outline` is sql_outline, or NULL.
struct picoql_schema *tables_create_schema(const struct picoql_table *(*table_at)(size_t),
                                           const char *outline, void *context, struct picoql_error *error);

// Whether `memq merge` needs this column, or with NULL this table, as it was at a fork, to take the parent's
// part out of the child's.
bool tables_is_inherited(const struct picoql_table *table, const struct picoql_column *column);

// A thread's function for the time of a save: while the long table of objects is written, it computes the
// tables that take longest.
void *tables_work_ahead(void *snapshot);
