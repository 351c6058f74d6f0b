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
#include "picoql/engine/copy.h"
#include "picoql/engine/engine.h"

// Large pages make a shallower tree, but each table and index leaves part of one empty.
enum { SMALL_PAGE_BYTES = 4096, LARGE_PAGE_BYTES = PICOQL_MAX_PAGE_BYTES };

static bool finish_copy(struct picoql_copy *copy, struct picoql_file_format format,
                        struct picoql_error *error) {
    int failure = picoql_database_finish(&copy->database, format.application_id, format.version);
    if (copy->run.error.kind == PICOQL_OK && !failure) return true;
    return picoql_fail(error, PICOQL_ERROR_FAILED, "%s",
                       copy->run.error.kind != PICOQL_OK ? copy->run.error.message : strerror(failure));
}

// Nobody sees the file until it is whole, so it needs no journal, no locks and no syncing on the way.
static bool create_indexes(const char *path, sqlite3_str *statements, struct picoql_error *error) {
    if (sqlite3_str_errcode(statements)) return picoql_out_of_memory(error);
    if (!sqlite3_str_length(statements)) return true;
    sqlite3 *db;
    bool ok = (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, "unix-none") == SQLITE_OK &&
               picoql_execute(
                   db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; %s",
                   sqlite3_str_value(statements)) == SQLITE_OK) ||
              picoql_fail(error, PICOQL_ERROR_FAILED, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return ok;
}

static const char *select_for(const struct picoql_layout *layout, const char *table) {
    for (size_t i = 0; layout && layout->views[i].table; i++)
        if (strcmp(layout->views[i].table, table) == 0) return layout->views[i].select;
    return NULL;
}

static void copy_layout(struct picoql_copy *copy, const struct picoql_layout *layout) {
    for (const struct picoql_table *const *table = layout->tables; *table; table++)
        if (!picoql_copy_table(copy, &(struct picoql_binding){.table = *table, .context = layout->context}))
            break;
}

static bool write_database(const struct picoql_schema *schema, int fd, const char *path,
                           const struct picoql_save_options *options, struct picoql_error *error) {
    struct picoql_copy copy = {.run = {.saving = true, .progress = options->progress},
                               .has_keys = true,
                               .late_indexes = sqlite3_str_new(NULL)};
    picoql_run_begin(&copy.run, INFINITY, SIZE_MAX);
    picoql_database_begin(&copy.database, fd, options->is_small ? SMALL_PAGE_BYTES : LARGE_PAGE_BYTES);
    for (size_t i = 0; i < schema->count; i++) {
        const struct picoql_relation *relation = &schema->relations[i];
        if (picoql_relation_unavailable(schema, relation, true)) continue;
        const char *select = select_for(options->layout, relation->name);
        if (select)
            picoql_database_declare(&copy.database, "view", relation->name, relation->name, 0,
                                    sqlite3_mprintf("CREATE VIEW \"%w\" AS %s", relation->name, select));
        else if (!relation->binding)
            picoql_view_declare(relation, &copy.database);
        else if (!picoql_copy_table(&copy, relation->binding))
            break;
    }
    if (options->layout && copy.run.error.kind == PICOQL_OK) copy_layout(&copy, options->layout);
    bool ok = finish_copy(&copy, options->format, error) && create_indexes(path, copy.late_indexes, error);
    sqlite3_free(sqlite3_str_finish(copy.late_indexes));
    return ok;
}

// Past `ulimit -f` a write raises SIGXFSZ, which kills. Blocked, it leaves a write that fails with EFBIG.
static bool write_within_size_limit(const struct picoql_schema *schema, int fd, const char *path,
                                    const struct picoql_save_options *options, struct picoql_error *error) {
    sigset_t too_large, before;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &before);
    bool ok = write_database(schema, fd, path, options, error);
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
    bool ok = write_within_size_limit(schema, fd, temporary, options, error) &&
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

void *picoql_serialize(const struct picoql_schema *schema, picoql_choice *is_wanted, size_t *size,
                       struct picoql_error *error) {
    struct picoql_copy copy = {.run.saving = true, .is_wanted = is_wanted};
    picoql_run_begin(&copy.run, INFINITY, SIZE_MAX);
    picoql_database_begin(&copy.database, -1, SMALL_PAGE_BYTES);
    for (const struct picoql_binding *binding = schema->bindings; binding->table; binding++)
        if (!picoql_binding_unavailable(binding, true) && is_wanted(binding->table, NULL) &&
            !picoql_copy_table(&copy, binding))
            break;
    bool ok = finish_copy(&copy, (struct picoql_file_format){0}, error);
    struct picoql_buffer image = copy.database.pages.pending;
    if (!ok) sqlite3_free(image.bytes);
    *size = ok ? image.size : 0;
    return ok ? image.bytes : NULL;
}
