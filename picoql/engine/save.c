// Each table is one INSERT ... SELECT from its virtual twin, so rows never leave SQLite's inner loop.
#include "picoql/save.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "picoql/base/base.h"
#include "picoql/catalog/catalog.h"
#include "picoql/engine/engine.h"

// Large pages are quicker to fill, but each table and index leaves part of one empty.
enum { SMALL_PAGE_BYTES = 8192, LARGE_PAGE_BYTES = 16384 };

// Nobody sees the file until it is whole, so it needs no journal, no locks and no syncing on the way.
static const char SETTINGS[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                               "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY;"
                               "PRAGMA secure_delete = OFF; PRAGMA cache_size = -8192;";

static bool needs_index(const struct picoql_column *column, size_t row_count) {
    return column->indexed || column->unique || (column->indexed_from && row_count >= column->indexed_from);
}

// To keep the rowids that rows have live costs a search for each. A primary key is the rowid already.
static char *copying_statement(const struct picoql_table *table, bool keeps_rowids) {
    bool has_rowids = !picoql_table_primary_key(table) && picoql_table_has_unique_rowids(table);
    const char *rowid = keeps_rowids && has_rowids ? "_rowid_, " : "";
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO main.\"%w\"(%s", table->name, rowid);
    for (const struct picoql_column *column = table->columns; column->name; column++)
        sqlite3_str_appendf(sql, "\"%w\"%s", column->name, column[1].name ? ", " : ")");
    sqlite3_str_appendf(sql, " SELECT %s* FROM temp.\"%w\"", rowid, table->name);
    return sqlite3_str_finish(sql);
}

static int write_rows(sqlite3 *db, struct picoql_module *module, const struct picoql_table *table,
                      bool keeps_rowids) {
    char *definition = picoql_table_definition(table, keeps_rowids),
         *copying = copying_statement(table, keeps_rowids);
    picoql_run_report(module->run, table->name, 0, 0);
    int status = SQLITE_NOMEM;
    if (definition && copying)
        status = picoql_execute(db, "%s; CREATE VIRTUAL TABLE temp.\"%w\" USING " PICOQL_MODULE_NAME "; %s",
                                definition, table->name, copying);
    sqlite3_free(definition);
    sqlite3_free(copying);
    picoql_module_end_statement(module);
    return status;
}

static int write_table(sqlite3 *db, struct picoql_module *module, const struct picoql_table *table) {
    const char *name = table->name;
    int status = write_rows(db, module, table, true);
    size_t row_count = sqlite3_changes64(db);
    for (const struct picoql_column *column = table->columns; column->name && status == SQLITE_OK; column++)
        if (needs_index(column, row_count) && column != picoql_table_primary_key(table))
            status = picoql_execute(db, "CREATE INDEX main.\"_%w_by_%w\" ON \"%w\" (\"%w\")", name,
                                    column->name, name, column->name);
    return status;
}

static int write_schema(sqlite3 *db, const struct picoql_schema *schema, struct picoql_module *module,
                        const struct picoql_save_options *options) {
    int status = picoql_module_register(module, db);
    if (status == SQLITE_OK)
        status = picoql_execute(
            db, "PRAGMA page_size = %d; %s BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
            options->is_small ? SMALL_PAGE_BYTES : LARGE_PAGE_BYTES, SETTINGS, options->format.application_id,
            options->format.version);
    for (size_t i = 0; i < schema->count && status == SQLITE_OK; i++) {
        const struct picoql_relation *relation = &schema->relations[i];
        if (picoql_relation_unavailable(schema, relation, true)) continue;
        status = relation->binding ? write_table(db, module, relation->binding->table)
                                   : picoql_execute(db, "%s", relation->sql);
    }
    return status == SQLITE_OK ? picoql_execute(db, "COMMIT") : status;
}

static const char *cause(sqlite3 *db, int status, const struct picoql_run *run) {
    int system_error = 0;
    if (run->error.kind != PICOQL_OK) return run->error.message;
    if (status == SQLITE_FULL) return strerror(ENOSPC);
    if (status == SQLITE_IOERR) sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
    return system_error ? strerror(system_error) : sqlite3_errmsg(db);
}

static bool write_database(const struct picoql_schema *schema, const char *path,
                           const struct picoql_save_options *options, struct picoql_error *error) {
    struct picoql_run run = {.saving = true, .progress = options->progress};
    struct picoql_module module = {.bindings = schema->bindings, .run = &run};
    picoql_run_begin(&run, INFINITY, SIZE_MAX);
    sqlite3 *db;
    int status = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    if (status == SQLITE_OK) status = write_schema(db, schema, &module, options);
    bool ok = (status == SQLITE_OK && run.error.kind == PICOQL_OK) ||
              picoql_fail(error, PICOQL_ERROR_FAILED, "%s", cause(db, status, &run));
    sqlite3_close(db);
    return ok;
}

// Past `ulimit -f` a write raises SIGXFSZ, which kills. Blocked, it leaves a write that fails with EFBIG.
static bool write_within_size_limit(const struct picoql_schema *schema, const char *path,
                                    const struct picoql_save_options *options, struct picoql_error *error) {
    sigset_t too_large, before;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &before);
    bool ok = write_database(schema, path, options, error);
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool succeeded(bool ok, struct picoql_error *error) {
    return ok || picoql_fail(error, PICOQL_ERROR_FAILED, "%s", strerror(errno));
}

// A hidden name beside `path`; absolute, so that SQLite cannot take it for a URI.
static bool name_temporary(const char *path, char *temporary, size_t size) {
    char *copy = strdup(path), directory[PATH_MAX];
    bool found = copy && realpath(dirname(copy), directory);
    free(copy);
    unsigned long long random;
    sqlite3_randomness(sizeof random, &random);
    if (found) snprintf(temporary, size, "%s/.saving-%d-%016llx", directory, getpid(), random);
    return found;
}

static bool save(const struct picoql_schema *schema, const char *path,
                 const struct picoql_save_options *options, struct picoql_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "it is not a regular file");
    char temporary[PATH_MAX + 64];
    if (!name_temporary(path, temporary, sizeof temporary)) return succeeded(false, error);
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) return succeeded(false, error);
    bool ok = write_within_size_limit(schema, temporary, options, error) &&
              succeeded(!options->sync || fsync(fd) == 0, error);
    bool closed = close(fd) == 0;
    ok = ok && succeeded(closed && rename(temporary, path) == 0, error);
    if (!ok) unlink(temporary);
    return ok;
}

bool picoql_save(const struct picoql_schema *schema, const char *path,
                 const struct picoql_save_options *options, struct picoql_error *error) {
    return save(schema, path, options, error) ||
           picoql_fail(error, error->kind, "cannot save %s: %s", options->name ? options->name : path,
                       error->message);
}

void *picoql_serialize(const struct picoql_schema *schema, bool (*is_wanted)(const char *table), size_t *size,
                       struct picoql_error *error) {
    struct picoql_run run = {.saving = true};
    struct picoql_module module = {.bindings = schema->bindings, .run = &run};
    picoql_run_begin(&run, INFINITY, SIZE_MAX);
    sqlite3 *db;
    int status = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK) status = picoql_module_register(&module, db);
    if (status == SQLITE_OK)
        status = picoql_execute(db, "PRAGMA page_size = %d; %s BEGIN", LARGE_PAGE_BYTES, SETTINGS);
    for (size_t i = 0; i < schema->count && status == SQLITE_OK; i++) {
        const struct picoql_relation *relation = &schema->relations[i];
        if (relation->binding && !picoql_relation_unavailable(schema, relation, true) &&
            is_wanted(relation->binding->table->name))
            status = write_rows(db, &module, relation->binding->table, false);
    }
    if (status == SQLITE_OK) status = picoql_execute(db, "COMMIT");
    sqlite3_int64 length = 0;
    void *image = NULL;
    if (status != SQLITE_OK || run.error.kind != PICOQL_OK)
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s", cause(db, status, &run));
    else if (!(image = sqlite3_serialize(db, "main", &length, 0)))
        picoql_out_of_memory(error);
    sqlite3_close(db);
    *size = length;
    return image;
}
