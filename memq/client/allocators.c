#include "memq/client/allocators.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/client/connect.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/script.h"

bool allocators_apply(struct picoql_session *session, const char *const *patterns,
                      struct picoql_error *error) {
    bool ok = execute_each(session, "CREATE TEMP TABLE _extra_allocator_patterns(pattern TEXT)", error);
    for (; ok && *patterns; patterns++) {
        struct picoql_query insert = {.sql = "INSERT INTO _extra_allocator_patterns VALUES (:pattern)",
                                      .params = &(struct picoql_param){"pattern", picoql_text(*patterns)},
                                      .param_count = 1};
        ok = picoql_session_stream(session, &insert, &(struct picoql_sink){0}, error);
    }
    return ok && execute_each(session, sql_file_find(sql_session_files, "alloc_fn")->text, error);
}

static bool insert_places(sqlite3 *db, const struct picoql_result *places) {
    sqlite3_stmt *insert;
    bool ok =
        sqlite3_prepare_v2(db, "INSERT INTO _site_places VALUES (?, ?)", -1, &insert, NULL) == SQLITE_OK;
    for (size_t i = 0; ok && i < places->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(places, i);
        sqlite3_clear_bindings(insert);
        for (int column = 0; column < 2; column++)
            if (row[column].type == PICOQL_INTEGER)
                sqlite3_bind_int64(insert, column + 1, row[column].integer);
        ok = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    return ok;
}

static bool store_places(const char *path, const struct picoql_result *places, struct picoql_error *error) {
    static const char replace_view[] =
        "PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF; BEGIN;"
        "DROP VIEW _site_places;"
        "CREATE TABLE _site_places(site_id INTEGER PRIMARY KEY, place_id INTEGER)";
    sqlite3 *db;
    bool ok = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
              sqlite3_exec(db, replace_view, NULL, NULL, NULL) == SQLITE_OK && insert_places(db, places) &&
              sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
    if (!ok)
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot apply --alloc-fn to a copy of the profile: %s",
                    sqlite3_errmsg(db));
    sqlite3_close(db);
    return ok;
}

static char *copy_with_places(const char *profile, const struct picoql_result *places,
                              struct picoql_error *error) {
    char *copy = temporary_file("copy", error);
    if (!copy || (copy_profile(profile, copy, error) && store_places(copy, places, error))) return copy;
    temporary_file_remove(copy);
    return NULL;
}

char *allocators_apply_to_copy(const char *profile, const char *const *patterns, struct picoql_error *error) {
    static const struct picoql_query all_places = {.sql = "SELECT site_id, place_id FROM _site_places"};
    struct picoql_session *session = connect_to_file(profile, error);
    if (!session) return NULL;
    struct picoql_result places = {0};
    bool found = allocators_apply(session, patterns, error) &&
                 picoql_session_query(session, &all_places, &places, error);
    picoql_session_close(session);
    char *copy = found ? copy_with_places(profile, &places, error) : NULL;
    picoql_result_deinit(&places);
    return copy;
}
