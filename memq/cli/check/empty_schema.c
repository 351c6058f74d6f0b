// The authorizer reports each column behind a `*`, and none that a subquery's `*` passes on. So whether a
// rule needs a column is put to a second copy, which lacks it.
#include "memq/cli/check/empty_schema.h"

#include <jansson.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "memq/client/memory.h"
#include "memq/client/script.h"
#include "memq/common/sql_functions.h"

enum { WHOLE, TRIMMED, FORMS };  // As the columns of _empty_schema.sql.

struct empty_schema {
    sqlite3 *db[FORMS];
};

// What one rule did on one form of the schema.
struct trial {
    json_t *counts;  // How often it read each column.
    bool uses_setup;
    char *failure;  // SQLite's message, or NULL.
};

struct empty_schema *empty_schema_create(void) {
    struct empty_schema *empty = new_array(1, sizeof *empty);
    for (sqlite3 **db = empty->db; db < empty->db + FORMS; db++) {
        if (sqlite3_open(":memory:", db) != SQLITE_OK || sql_functions_register(NULL, *db) != SQLITE_OK ||
            sqlite3_exec(*db, "PRAGMA temp_store = MEMORY; ATTACH ':memory:' AS baseline", NULL, NULL,
                         NULL) != SQLITE_OK)
            allocated(NULL);
        sqlite3_db_config(*db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
        sqlite3_db_config(*db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    }
    return empty;
}

void empty_schema_destroy(struct empty_schema *empty) {
    for (int form = 0; form < FORMS; form++) sqlite3_close(empty->db[form]);
    free(empty);
}

bool empty_schema_add(struct empty_schema *empty, const struct picoql_result *tables,
                      struct picoql_error *error) {
    for (size_t i = 0; i < tables->row_count; i++)
        for (int form = 0; form < FORMS; form++)
            if (sqlite3_exec(empty->db[form], picoql_result_row(tables, i)[form].bytes, NULL, NULL, NULL) !=
                SQLITE_OK)
                return picoql_fail(error, PICOQL_ERROR_FAILED, "%s", sqlite3_errmsg(empty->db[form]));
    return true;
}

static json_int_t count_of(const json_t *counts, const char *column) {
    return json_integer_value(json_object_get(counts, column));
}

// A table of which no column is read has only the schema that the SQL gave it.
static int note_read(void *context, int action, const char *table, const char *column, const char *schema,
                     const char *view) {
    (void)view;
    struct trial *trial = context;
    if (action != SQLITE_READ) return SQLITE_OK;
    bool is_temporary = schema && sqlite3_stricmp(schema, "temp") == 0;
    trial->uses_setup |= !schema || is_temporary;
    if (is_temporary) return SQLITE_OK;
    char *name = new_text("%s.%s.%s", schema ? schema : "main", table, column);
    json_object_set_new(trial->counts, name, json_integer(count_of(trial->counts, name) + 1));
    free(name);
    return SQLITE_OK;
}

// Goes on after a failure, so that later statements of a set-up take effect.
static struct trial try_statements(sqlite3 *db, const char *text, bool is_setup) {
    struct trial trial = {.counts = allocated(json_object())};
    sqlite3_set_authorizer(db, note_read, &trial);
    for (char *sql; (sql = next_statement(&text, NULL)); free(sql)) {
        sqlite3_stmt *statement;
        bool ok = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK;
        if (!ok && !trial.failure) trial.failure = new_text("%s", sqlite3_errmsg(db));
        if (ok && is_setup && sqlite3_strnicmp(sql, "CREATE", strlen("CREATE")) == 0) sqlite3_step(statement);
        sqlite3_finalize(statement);
    }
    sqlite3_set_authorizer(db, NULL, NULL);
    return trial;
}

static void trial_deinit(struct trial *trial) {
    json_decref(trial->counts);
    free(trial->failure);
}

// A view reads when it is used, but a table of the set-up holds what was read to fill it. `change` is SQL
// that holds for this trial only.
static struct trial try_rule(sqlite3 *db, const char *change, const char *setup, const char *rule) {
    sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);
    sqlite3_exec(db, change, NULL, NULL, NULL);
    struct trial before = try_statements(db, setup, true), trial = try_statements(db, rule, false);
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    if (trial.uses_setup) json_object_update_missing(trial.counts, before.counts);
    if (before.failure && (trial.uses_setup || trial.failure)) {
        free(trial.failure);
        trial.failure = new_text("%s", before.failure);
    }
    trial_deinit(&before);
    return trial;
}

// A name that its own table lacks may be found in an outer query's instead, which is then read more often.
static bool has_changed(const struct trial *whole, const struct trial *trimmed) {
    const char *column;
    json_t *count;
    json_object_foreach(trimmed->counts, column, count) {
        if (json_integer_value(count) > count_of(whole->counts, column)) return true;
    }
    return trimmed->failure;
}

static bool is_trimmed(const struct empty_schema *empty, const char *name) {
    char *schema = new_text("%s", name), *table = strchr(schema, '.'), *column = strrchr(schema, '.');
    *table++ = *column++ = '\0';
    bool has[FORMS];
    for (int form = 0; form < FORMS; form++)
        has[form] = sqlite3_table_column_metadata(empty->db[form], schema, table, column, NULL, NULL, NULL,
                                                  NULL, NULL) == SQLITE_OK;
    free(schema);
    return has[WHOLE] && !has[TRIMMED];
}

static bool needs_column(const struct empty_schema *empty, const char *setup, const char *rule,
                         const struct trial *whole, const char *name) {
    const char *table = strchr(name, '.') + 1, *column = strrchr(name, '.') + 1;
    char *drop = allocated(sqlite3_mprintf("ALTER TABLE %.*s\"%.*w\" DROP COLUMN \"%w\"", (int)(table - name),
                                           name, (int)(column - 1 - table), table, column));
    struct trial without = try_rule(empty->db[WHOLE], drop, setup, rule);
    bool is_needed = has_changed(whole, &without);
    trial_deinit(&without);
    sqlite3_free(drop);
    return is_needed;
}

// The first that the rule cannot do without. The authorizer does not report those after USING.
static char *name_lacking_column(const struct empty_schema *empty, const char *setup, const char *rule,
                                 const struct trial *whole) {
    const char *column, *found = NULL;
    json_t *count;
    json_object_foreach(whole->counts, column, count) {
        if (!is_trimmed(empty, column)) continue;
        found = column;
        if (needs_column(empty, setup, rule, whole, column)) break;
    }
    if (found) return new_text("%s", found);
    return new_text("%s.a column of its join", is_trimmed(empty, "main.process.pid") ? "main" : "baseline");
}

bool empty_schema_find_reads(struct empty_schema *empty, const char *setup, const char *rule,
                             struct rule_reads *reads, struct picoql_error *error) {
    struct trial whole = try_rule(empty->db[WHOLE], "", setup, rule),
                 trimmed = try_rule(empty->db[TRIMMED], "", setup, rule);
    json_t *columns = json_array(), *count;
    const char *column;
    json_object_foreach(whole.counts, column, count) json_array_append_new(columns, json_string(column));
    *reads = (struct rule_reads){
        .columns = allocated(json_dumps(columns, JSON_COMPACT)),
        .no_total = has_changed(&whole, &trimmed) ? name_lacking_column(empty, setup, rule, &whole) : NULL,
        .uses_setup = whole.uses_setup,
    };
    bool ok = !whole.failure || picoql_fail(error, PICOQL_ERROR_SQL, "%s", whole.failure);
    json_decref(columns);
    trial_deinit(&whole);
    trial_deinit(&trimmed);
    return ok;
}

void rule_reads_deinit(struct rule_reads *reads) {
    free(reads->columns);
    free(reads->no_total);
    free(reads->kinds.terms);
}
