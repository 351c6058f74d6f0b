#include "memq/web/excerpt.h"

#include <sqlite3.h>

#include "memq/client/allocators.h"
#include "memq/client/files.h"
#include "memq/client/script.h"
#include "memq/client/unpack.h"

// Above the freed objects that a profile has by default.
enum { MOST_ROWS_KEPT_WHOLE = 150000 };

// These return the path of a temporary file, which the caller removes.
static char *snapshot(struct target *target, struct picoql_error *error) {
    char *path = temporary_file("report", error);
    if (!path || target_save_temporary(target, path, error)) return path;
    temporary_file_remove(path);
    return NULL;
}

static char *snapshot_with_allocators(struct target *target, const char *const *allocators,
                                      struct picoql_error *error) {
    char *plain = snapshot(target, error);
    if (!plain || !*allocators) return plain;
    char *path = allocators_apply_to_copy(plain, allocators, error);
    temporary_file_remove(plain);
    return path;
}

static bool execute(sqlite3 *db, const char *sql) {
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

// A table may be absent, as `objects` is from a merged profile.
static bool slim_if_large(sqlite3 *db, const char *count_rows, const char *script) {
    sqlite3_stmt *count;
    bool is_large = sqlite3_prepare_v2(db, count_rows, -1, &count, NULL) == SQLITE_OK &&
                    sqlite3_step(count) == SQLITE_ROW &&
                    sqlite3_column_int64(count, 0) > MOST_ROWS_KEPT_WHOLE;
    sqlite3_finalize(count);
    return !is_large || execute(db, sql_file_find(sql_session_files, script)->text);
}

static bool slim(sqlite3 *db) {
    if (!execute(db, "CREATE TEMP TABLE kept(id INTEGER PRIMARY KEY)")) return false;
    // These fail where there is nothing to do: without --collect=errors, and in a merged profile.
    execute(db, "INSERT OR IGNORE INTO kept SELECT object_id FROM _errors WHERE object_id IS NOT NULL");
    execute(db, "ALTER TABLE _leaks ADD COLUMN process_id INTEGER");
    return slim_if_large(db, "SELECT count(*) FROM _leaks", "slim_leaks") &&
           slim_if_large(db, "SELECT count(*) FROM _objects", "slim_objects");
}

static bool add_notice(sqlite3 *db, const char *message) {
    char *sql = sqlite3_mprintf("INSERT INTO notices(kind, message) VALUES ('source_capped', %Q)", message);
    bool added = sql && execute(db, sql);
    sqlite3_free(sql);
    return added;
}

// The profile may be anyone's, so its triggers are off. Debian's SQLite would zero each page that it frees.
static bool edit(sqlite3 *db, const char *notice) {
    return sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL) == SQLITE_OK &&
           execute(db, "PRAGMA trusted_schema = OFF; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                       "PRAGMA secure_delete = OFF; PRAGMA cache_size = -65536; BEGIN") &&
           (!notice || add_notice(db, notice)) && unpack_in_place(db) && slim(db) &&
           execute(db, "COMMIT; VACUUM");
}

static bool edit_and_read(struct excerpt *excerpt, const char *path, const char *notice,
                          struct picoql_error *error) {
    sqlite3 *db;
    sqlite3_int64 size = 0;
    bool ok = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK && edit(db, notice) &&
              (excerpt->bytes = sqlite3_serialize(db, "main", &size, 0));
    if (!ok)
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot copy the profile into the report: %s",
                    sqlite3_errmsg(db));
    sqlite3_close(db);
    excerpt->size = size;
    return ok;
}

bool excerpt_init(struct excerpt *excerpt, struct target *original, const struct target_options *options,
                  const char *notice, struct picoql_error *error) {
    *excerpt = (struct excerpt){0};
    char *path = snapshot_with_allocators(original, options->allocators, error);
    if (!path) return false;
    bool ok =
        edit_and_read(excerpt, path, notice, error) &&
        target_open(&excerpt->target, path, &(struct target_options){.baseline = options->baseline}, error);
    temporary_file_remove(path);
    if (ok) return true;
    sqlite3_free(excerpt->bytes);
    excerpt->bytes = NULL;
    return false;
}

void excerpt_deinit(struct excerpt *excerpt) {
    target_close(&excerpt->target);
    sqlite3_free(excerpt->bytes);
}
