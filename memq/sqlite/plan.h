// How one scan of a table becomes a query for the server.
//
// A filter against a literal is written into the query. One whose value is known only as the statement runs,
// as in a join, is a key. SQLite checks every filter again, so a query may give too many rows, but never too
// few. A plan is text, which shows in EXPLAIN QUERY PLAN:
//
//     /* memq 11 2 0= */ SELECT "id", "size" FROM "objects" WHERE "size" > 100
//
// It has the columns that are read, as a mask in hex; the number of filters; and each key's column and
// operator.
#pragma once

#include <sqlite3.h>

#include "picoql/query.h"

enum { MAX_KEYS = 8 };

struct table_shape {
    char *name;   // on the server
    char *setup;  // a statement that makes it there, with its semicolon; or NULL
    int column_count;
    struct column_shape {
        char *name;
        enum picoql_type type;  // PICOQL_NULL when it has none
    } * columns;
};

struct plan {
    uint64_t columns;  // as SQLite's colUsed, whose top bit stands for all later columns
    int filter_count, key_count;
    struct {
        int column;
        char symbol;
    } keys[MAX_KEYS];
    const char *sql;      // the query without its keys
    size_t setup_length;  // of the table's setup, which ends where `sql` starts
};

// A plan's keys with their values, apart from those that the server might compare in another way.
struct lookup {
    int count;
    struct lookup_key {
        int column;
        const char *comparison;
        bool is_equality;
        struct picoql_value value;
    } keys[MAX_KEYS];
    bool matches_nothing;
};

// For xBestIndex.
int plan_choose(const struct table_shape *table, sqlite3_index_info *info);

// False if the text, which must outlast the plan, is no plan.
bool plan_parse(const char *text, struct plan *plan);

// Where a column lies in the rows that the query gives; -1 if it does not.
int plan_position(const struct plan *plan, int column);

struct lookup plan_lookup(const struct plan *plan, const struct table_shape *table,
                          sqlite3_value **arguments);

// The plan's SQL with the keys, as the parameters :0, :1 and so on. Release it with sqlite3_free().
char *plan_sql_with_keys(const struct plan *plan, const struct table_shape *table,
                         const struct lookup *lookup);
