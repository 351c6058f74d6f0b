// Adds up profiles in a new one, one at a time, by the scripts in sql/merge. Only the tables of a profile are
// read: its views and triggers never run. After a failure, all that is left to do is to close the merger.
#pragma once

#include <stddef.h>

#include "picoql/error.h"

struct merger {
    struct sqlite3 *db;
    const char *path, *name;          // Of the profile that is being added.
    size_t count;                     // Of those that were.
    struct sqlite3_str *tables_read;  // While the SQL function of that name runs.
};

// `path` is an empty file, which is no profile until merger_finish() succeeds. Close the merger in any case.
bool merger_open(struct merger *merger, const char *path, struct picoql_error *error);

// `path` is absolute, and has a profile's header. `name` is what `processes` will call it.
bool merger_add(struct merger *merger, const char *path, const char *name, struct picoql_error *error);

// Takes at least one profile. Tells the user where the totals may count work twice.
bool merger_finish(struct merger *merger, struct picoql_error *error);

void merger_close(struct merger *merger);

// The reverse: takes an earlier snapshot of the same run out of the profile at `path`, which a failure leaves
// damaged. `earlier` is absolute.
bool merger_subtract(const char *path, const char *earlier, struct picoql_error *error);
