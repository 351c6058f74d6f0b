#include "memq/sqlite/cursor.h"

#include <stdlib.h>

#include "memq/sqlite/instant.h"
#include "memq/sqlite/values.h"

struct cursor {
    sqlite3_vtab_cursor base;
    struct instant *instant;  // from its first filter on
    const struct plan *plan;
    struct rows *rows;  // the scan's, or `own`
    struct rows own;
    struct row_range range;
};

int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    ((struct table *)table)->client->opening = cursor;
    *result = &cursor->base;
    return SQLITE_OK;
}

int cursor_close(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    struct client *client = ((struct table *)base->pVtab)->client;
    // For each outer row of a correlated subquery, SQLite opens a cursor and then closes the one before it.
    struct cursor *successor = client->opening;
    if (successor && successor != cursor && successor->base.pVtab == base->pVtab)
        successor->instant = cursor->instant;
    else
        instant_leave(cursor->instant);
    client->opening = NULL;
    rows_deinit(&cursor->own);
    free(cursor);
    return SQLITE_OK;
}

static int fail(struct table *table, const struct picoql_error *error) {
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", error->message);
    return error_code(error);
}

int cursor_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                  sqlite3_value **arguments) {
    (void)number, (void)count;
    struct cursor *cursor = (struct cursor *)base;
    struct table *table = (struct table *)base->pVtab;
    struct picoql_error error;
    rows_deinit(&cursor->own);
    cursor->range = (struct row_range){0};
    if (!cursor->instant && !(cursor->instant = instant_enter(table->client, plan, &error)))
        return fail(table, &error);
    instant_touch(cursor->instant);

    struct lookup lookup;
    struct scan *scan =
        instant_scan(cursor->instant, plan, &table->shape, arguments, &lookup, &cursor->own, &error);
    if (!scan) return fail(table, &error);
    cursor->plan = &scan->plan;
    cursor->rows = scan->is_fetched ? &scan->rows : &cursor->own;
    if (lookup.matches_nothing) return SQLITE_OK;
    if (!scan->is_fetched || scan->keys_hash) lookup.count = 0;  // The server has done the search.
    return rows_find(cursor->rows, cursor->plan, &lookup, &cursor->range) ? SQLITE_OK : SQLITE_NOMEM;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    instant_touch(cursor->instant);
    cursor->range.next++;
    return SQLITE_OK;
}

int cursor_is_at_end(sqlite3_vtab_cursor *base) {
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->range.next == cursor->range.end;
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    const struct cursor *cursor = (struct cursor *)base;
    int position = plan_position(cursor->plan, column);
    if (position >= 0)
        value_return(result,
                     picoql_result_row(&cursor->rows->result, row_range_first(&cursor->range))[position]);
    return SQLITE_OK;
}

int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    struct cursor *cursor = (struct cursor *)base;
    uint64_t id;
    if (!rows_id(cursor->rows, row_range_first(&cursor->range), &id)) return SQLITE_NOMEM;
    *rowid = (sqlite3_int64)id;
    return SQLITE_OK;
}
