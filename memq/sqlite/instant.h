// What one run of a client's statement sees of the program.
//
// All its requests share a transaction, which holds the program. A client may take its time over the rows, or
// never ask for the last, so the instant fetches at once whatever it can, and ends the transaction before the
// first row. Only lookups in a large table and reads of the program's memory must wait for their keys. For
// those the transaction stays open, and the server ends it if the client falls silent.
#pragma once

#include "memq/sqlite/client.h"
#include "memq/sqlite/rows.h"

struct instant;

// One plan's rows at an instant.
struct scan {
    struct scan *next;
    struct plan plan;
    bool is_fetched;  // `rows` has all that the statement will ask for
    struct rows rows;
    uint64_t keys_hash;     // of the one lookup that `rows` is for; 0 if it has the rows of every key
    size_t least_rows;      // that it is known to have, while it is not fetched
    double lookup_seconds;  // spent so far
    char text[];
};

// A reference to the instant of the statement that SQLite is running. That statement has the plan, or, if
// this is NULL, reads the program's memory.
struct instant *instant_enter(struct client *client, const char *plan, struct picoql_error *error);
void instant_leave(void *context);

// Notes that its statement is the one that is running. Call it for each row.
void instant_touch(struct instant *instant);

// Gives the scan, whose rows answer the lookup if it is fetched. If it is not, `own` has the answer.
struct scan *instant_scan(struct instant *instant, const char *plan, const struct table_shape *table,
                          sqlite3_value **arguments, struct lookup *lookup, struct rows *own,
                          struct picoql_error *error);

// Any other query, such as a call of a function.
bool instant_query(struct instant *instant, struct picoql_query query, struct picoql_result *result,
                   struct picoql_error *error);
