// A script steers by the name of the column that it selects: each `statement` is run once all have been read,
// a `warning` is shown to the user, and an `error` ends the merge. An `image` is a database in zstd,
// which becomes the schema `fork`.
#include "memq/cli/merge/merger.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/script.h"
#include "memq/client/unpack.h"
#include "memq/common/profile_format.h"

// Nobody sees the file until it is whole. The caches are all the memory that a merge takes: the rest spills.
static const char settings[] =
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "PRAGMA main.locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF; PRAGMA auto_vacuum = FULL;"
    "PRAGMA cache_size = -8192; PRAGMA temp_store = FILE; PRAGMA temp.cache_size = -16384;"
    "PRAGMA temp.journal_mode = OFF; PRAGMA cell_size_check = ON";

static bool fail(const struct merger *merger, struct picoql_error *error) {
    int status = sqlite3_errcode(merger->db), cause = 0;
    if (status == SQLITE_IOERR) sqlite3_file_control(merger->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (status == SQLITE_FULL) cause = ENOSPC;
    if (cause) return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write the result: %s", strerror(cause));
    return picoql_fail(error, PICOQL_ERROR_FAILED, "%s", sqlite3_errmsg(merger->db));
}

static void bind(sqlite3_stmt *statement, const char *name, const char *text) {
    int index = sqlite3_bind_parameter_index(statement, name);
    if (index) sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC);
}

// What a statement has selected, for when it has ended.
struct sequel {
    sqlite3_str *statements, *image;
};

static bool step_through(const struct merger *merger, sqlite3_stmt *statement, const struct sequel *sequel,
                         struct picoql_error *error) {
    bind(statement, ":path", merger->path);
    bind(statement, ":name", merger->name);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *column = sqlite3_column_name(statement, 0);
        const unsigned char *text = sqlite3_column_text(statement, 0);
        if (strcmp(column, "error") == 0) return picoql_fail(error, PICOQL_ERROR_FAILED, "%s", text);
        if (strcmp(column, "warning") == 0) say("%s", text);
        if (strcmp(column, "statement") == 0) sqlite3_str_appendf(sequel->statements, "%s;", text);
        if (strcmp(column, "image") == 0)
            sqlite3_str_append(sequel->image, (const char *)text, sqlite3_column_bytes(statement, 0));
    }
    return status == SQLITE_DONE || fail(merger, error);
}

static bool has_text(sqlite3_str *text) { return sqlite3_str_length(text) || sqlite3_str_errcode(text); }

static bool load_image(const struct merger *merger, sqlite3_str *image, struct picoql_error *error) {
    const char *packed = allocated(sqlite3_str_value(image));
    size_t packed_size = sqlite3_str_length(image);
    unsigned long long size = ZSTD_getFrameContentSize(packed, packed_size);
    void *bytes = sqlite3_malloc64(size);  // It refuses the sizes that stand for errors.
    bool is_whole = bytes && ZSTD_decompress(bytes, size, packed, packed_size) == size;
    if (!is_whole) {
        sqlite3_free(bytes);
        return picoql_fail(error, PICOQL_ERROR_FAILED, "its copy of its parent's tables is damaged");
    }
    return sqlite3_deserialize(merger->db, "fork", bytes, (sqlite3_int64)size, (sqlite3_int64)size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) == SQLITE_OK ||
           fail(merger, error);
}

static bool run(const struct merger *merger, const char *sql, struct picoql_error *error) {
    bool ok = true;
    while (ok && *sql) {
        sqlite3_stmt *statement;
        if (sqlite3_prepare_v2(merger->db, sql, -1, &statement, &sql) != SQLITE_OK)
            return fail(merger, error);
        if (!statement) continue;
        struct sequel sequel = {sqlite3_str_new(merger->db), sqlite3_str_new(merger->db)};
        ok = step_through(merger, statement, &sequel, error);
        sqlite3_finalize(statement);
        if (ok && has_text(sequel.image)) ok = load_image(merger, sequel.image, error);
        if (ok && has_text(sequel.statements))
            ok = run(merger, allocated(sqlite3_str_value(sequel.statements)), error);
        sqlite3_free(sqlite3_str_finish(sequel.statements));
        sqlite3_free(sqlite3_str_finish(sequel.image));
    }
    return ok;
}

static bool run_script(const struct merger *merger, const char *name, struct picoql_error *error) {
    return run(merger, sql_file_find(sql_merge_files, name)->text, error);
}

static int note_read(void *context, int action, const char *table, const char *column, const char *schema,
                     const char *view) {
    (void)column, (void)schema, (void)view;
    const struct merger *merger = context;
    if (merger->tables_read && action == SQLITE_READ)
        sqlite3_str_appendf(merger->tables_read, "\"%s\",", table);
    return SQLITE_OK;
}

// tables_read(NAME): a JSON list with the tables and views that a query of this one reads, itself included.
static void tables_read(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    struct merger *merger = sqlite3_user_data(context);
    char *sql = allocated(sqlite3_mprintf("SELECT * FROM main.\"%w\"", sqlite3_value_text(arguments[0])));
    sqlite3_stmt *statement;
    merger->tables_read = sqlite3_str_new(merger->db);
    sqlite3_str_appendall(merger->tables_read, "[");
    int status = sqlite3_prepare_v2(merger->db, sql, -1, &statement, NULL);
    sqlite3_str_appendall(merger->tables_read, "null]");
    sqlite3_result_text(context, allocated(sqlite3_str_finish(merger->tables_read)), -1, sqlite3_free);
    merger->tables_read = NULL;
    if (status != SQLITE_OK) sqlite3_result_error(context, sqlite3_errmsg(merger->db), -1);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
}

static bool attach_declarations(const struct merger *merger, struct picoql_error *error) {
    return run(merger, "ATTACH ':memory:' AS declared", error) &&
           (sqlite3_deserialize(merger->db, "declared", (unsigned char *)sql_catalog, sql_catalog_size,
                                sql_catalog_size, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK ||
            fail(merger, error));
}

static void distrust_profiles(sqlite3 *db) {
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(db, (const char *[]){"json_each", NULL});
}

static bool open_database(struct merger *merger, const char *path, struct picoql_error *error) {
    *merger = (struct merger){0};
    char *absolute = absolute_path(path);  // So that it is not taken for a URI.
    int status = sqlite3_open_v2(absolute, &merger->db,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, "unix-none");
    free(absolute);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(merger->db, "tables_read", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                         merger, tables_read, NULL, NULL);
    if (status != SQLITE_OK) return fail(merger, error);
    distrust_profiles(merger->db);
    sqlite3_set_authorizer(merger->db, note_read, merger);
    return run(merger, settings, error) && attach_declarations(merger, error);
}

bool merger_subtract(const char *path, const char *earlier, struct picoql_error *error) {
    struct merger merger;
    bool ok = open_database(&merger, path, error);
    merger.path = earlier;
    ok = ok && ((unpack_in_place(merger.db) && unpack_create_views(merger.db)) || fail(&merger, error)) &&
         run_script(&merger, "period", error);
    merger_close(&merger);
    return ok;
}

bool merger_open(struct merger *merger, const char *path, struct picoql_error *error) {
    return open_database(merger, path, error) && (unpack_create_views(merger->db) || fail(merger, error)) &&
           run_script(merger, "rules", error) && run_script(merger, "plan", error) &&
           run_script(merger, "plan_forks", error);
}

bool merger_add(struct merger *merger, const char *path, const char *name, struct picoql_error *error) {
    merger->path = path;
    merger->name = name;
    bool ok = run_script(merger, "open", error) && (merger->count++ || run_script(merger, "create", error)) &&
              run_script(merger, "code", error) && run_script(merger, "sites", error) &&
              run_script(merger, "copies", error) && run_script(merger, "figures", error) &&
              run_script(merger, "inheritance", error);
    return ok || picoql_fail(error, error->kind, "cannot merge %s: %s", name, error->message);
}

// They are this version's own, not a profile's.
static bool create_views(const struct merger *merger, struct picoql_error *error) {
    sqlite3_db_config(merger->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
    for (const struct sql_file *file = sql_schema_files; file->name; file++)
        if (strcmp(file->name, "one_run") != 0 && !run(merger, file->text, error)) return false;
    return run_script(merger, "views", error);
}

bool merger_finish(struct merger *merger, struct picoql_error *error) {
    char *mark = new_text("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                          PROFILE_APPLICATION_ID, PROFILE_PLAIN_FORMAT);
    bool ok = run(merger, "BEGIN", error) && run_script(merger, "forks", error) &&
              run_script(merger, "blocks", error) && run_script(merger, "close", error) &&
              create_views(merger, error) && run_script(merger, "catalog", error) && run(merger, mark, error);
    free(mark);
    return ok;
}

void merger_close(struct merger *merger) { sqlite3_close(merger->db); }
