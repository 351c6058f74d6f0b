#include "memq/client/older.h"

#include <sqlite3.h>
#include <string.h>

#include "sql/embedded.h"

static bool is_declared(const char *table) {
    sqlite3 *db;
    sqlite3_stmt *search = NULL;
    bool is_found = sqlite3_open(":memory:", &db) == SQLITE_OK &&
                    sqlite3_deserialize(db, "main", (unsigned char *)sql_catalog, sql_catalog_size,
                                        sql_catalog_size, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK &&
                    sqlite3_prepare_v2(db, "SELECT 1 FROM _tables WHERE name = ? COLLATE NOCASE", -1, &search,
                                       NULL) == SQLITE_OK &&
                    sqlite3_bind_text(search, 1, table, -1, SQLITE_STATIC) == SQLITE_OK &&
                    sqlite3_step(search) == SQLITE_ROW;
    sqlite3_finalize(search);
    sqlite3_close(db);
    return is_found;
}

static const char *past(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

void explain_older_profile(struct picoql_error *error, bool has_baseline) {
    if (error->kind != PICOQL_ERROR_SQL || !*error->missing_table) return;
    const char *of_baseline = has_baseline ? past(error->missing_table, "baseline.") : NULL;
    const char *table = of_baseline ? of_baseline : past(error->missing_table, "main.");
    if (!table) table = error->missing_table;
    if (is_declared(table))
        picoql_fail(error, PICOQL_ERROR_UNAVAILABLE,
                    "the %s is from an older memq, which had no table `%s`; record it again",
                    of_baseline ? "baseline" : "profile", table);
}
