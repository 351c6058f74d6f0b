// Reads a virtual table that stands for one of the server's.
#pragma once

#include "memq/sqlite/client.h"
#include "memq/sqlite/plan.h"

struct table {
    sqlite3_vtab base;
    struct client *client;
    struct table_shape shape;
};

// The methods of sqlite3_module from xOpen to xRowid.
int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                  sqlite3_value **arguments);
int cursor_next(sqlite3_vtab_cursor *base);
int cursor_is_at_end(sqlite3_vtab_cursor *base);
int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);
