// A temporary index: hashed, or sorted for a GROUP BY. It compares only hashes of keys, since SQLite tests
// each row that it is given once more.
#ifndef PICOQL_VTAB_INDEX_H
#define PICOQL_VTAB_INDEX_H

#include "picoql/vtab/source.h"

struct picoql_key {
    int count;
    const struct picoql_column *columns[PICOQL_MAX_TERMS];
    uint64_t hash;                      // of the values that a lookup wants in them
    const struct picoql_column *order;  // optional: an integer or text column to sort the matching rows by
};

// Folds a value into a hash. Values that SQL calls equal, such as 2 and 2.0, fold alike.
uint64_t picoql_hash_value(uint64_t hash, struct picoql_value value);

uint64_t picoql_hash_row(const struct picoql_key *key, struct picoql_scan *scan, const void *row);

struct picoql_index;

// Indexes the rows within `filter`; with an order, only those that match `key`. Failures land in the run's
// error.
struct picoql_index *picoql_index_create(struct picoql_rows *rows, const struct picoql_filter *filter,
                                         const struct picoql_key *key);
void picoql_index_destroy(struct picoql_index *index);

// The rows with one hash, in the key's order or else the table's: `first` gives the place that `next` moves
// along. `position` is the source's, as it was at that row.
uint32_t picoql_index_first(const struct picoql_index *index, uint64_t hash);
const void *picoql_index_next(const struct picoql_index *index, uint64_t hash, uint32_t *place,
                              size_t *position);

#endif
