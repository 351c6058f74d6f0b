// Rows that came from the server, and searches among them.
#pragma once

#include "memq/sqlite/plan.h"

// All zeros is an empty one.
struct rows {
    struct picoql_result result;
    struct rows_index *indexes;  // one for each set of columns that was searched
    uint64_t *ids;
};

// The rows that a cursor has still to visit.
struct row_range {
    const struct index_entry *entries;  // NULL for the rows in their own order
    size_t next, end;
};

void rows_deinit(struct rows *rows);

// Finds at least the rows that match the lookup's equalities. These fail when memory runs out.
bool rows_find(struct rows *rows, const struct plan *plan, const struct lookup *lookup,
               struct row_range *range);

// SQLite tells rows apart by rowid in an OR of lookups and in a RIGHT JOIN, so a row's must not depend on
// which query fetched it. A view has none, so it is made of the values and of how often they came before.
bool rows_id(struct rows *rows, size_t row, uint64_t *id);

size_t row_range_first(const struct row_range *range);
