// Chooses which of a query's conditions a scan takes, and turns their values into a lookup.
//
// Conditions on `find` and `pushdown` columns become bounds for the source. Other equalities become a key,
// which the rows within those bounds must match. The plan travels as SQLite's idxStr, two bytes a term.
// A last term may name a column to sort by.
#ifndef PICOQL_VTAB_PLAN_H
#define PICOQL_VTAB_PLAN_H

#include <sqlite3.h>

#include "picoql/vtab/index.h"

// A plan cannot name a later column, so SQLite itself tests those of a maker's table.
enum { PICOQL_MAX_COLUMNS = 200, PICOQL_PLAN_BYTES = 2 * (PICOQL_MAX_TERMS + 1) + 1 };

// xBestIndex.
int picoql_plan_choose(const struct picoql_table *table, sqlite3_index_info *info);

// Applies a plan to xFilter's arguments. False when no row can match.
bool picoql_plan_apply(const struct picoql_table *table, const char *plan, sqlite3_value **arguments,
                       struct picoql_filter *filter, struct picoql_key *key);

// The bytes belong to `value`.
struct picoql_value picoql_value_from_sqlite(sqlite3_value *value);

#endif
