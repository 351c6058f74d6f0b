// Explains a failed statement: its kind, its place, and the name that was probably meant.
#include <ctype.h>
#include <stdio.h>

#include "picoql/base/base.h"
#include "picoql/engine/engine.h"
#include "picoql/token.h"

enum { MAX_NAME = sizeof((struct picoql_error){0}.suggestion) - 1 };

#define RELATIONS                                                                                            \
    "(SELECT name FROM main.sqlite_master WHERE type IN ('table', 'view') UNION "                            \
    " SELECT name FROM temp.sqlite_master WHERE type IN ('table', 'view'))"

// Each query lists the candidates for one message; ?1 is the failed statement.
static const struct unknown_name {
    const char *prefix, *candidates;
} unknown_names[] = {
    {"no such table: ", "SELECT name FROM " RELATIONS " UNION SELECT name FROM main._tables"},
    {"no such column: ", "SELECT name FROM main._columns WHERE instr(lower(?1), lower(table_name)) UNION ALL "
                         "SELECT c.name FROM temp.sqlite_master t, pragma_table_info(t.name) c WHERE "
                         "instr(lower(?1), lower(t.name))"},
    {"no such function: ", "SELECT DISTINCT name FROM pragma_function_list"},
};

static int smaller(int a, int b) { return a < b ? a : b; }

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    unsigned char cost[MAX_NAME + 1][MAX_NAME + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int best = smaller(cost[i - 1][j - 1] + differ, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

static void suggest(sqlite3 *db, const char *candidates, const char *sql, const char *name,
                    struct picoql_error *error) {
    int length = (int)strlen(name), best = MAX_NAME;
    sqlite3_stmt *statement;
    if (length > MAX_NAME || sqlite3_prepare_v2(db, candidates, -1, &statement, NULL) != SQLITE_OK) return;
    sqlite3_bind_text(statement, 1, sql, -1, SQLITE_STATIC);
    while (sqlite3_step(statement) == SQLITE_ROW) {
        const char *candidate = (const char *)sqlite3_column_text(statement, 0);
        if (!candidate || strlen(candidate) > MAX_NAME || (*candidate == '_' && *name != '_')) continue;
        int distance = edit_distance(name, length, candidate, (int)strlen(candidate));
        bool near = distance <= (length + 2) / 3 || (length >= 3 && strcasestr(candidate, name));
        if (!near || distance == 0 || distance >= best) continue;
        best = distance;
        snprintf(error->suggestion, sizeof error->suggestion, "%s", candidate);
    }
    sqlite3_finalize(statement);
}

// SQLite gives no place for a missing table, and before 3.38 for nothing.
static int find_name(const char *sql, const char *name) {
    size_t length = strlen(name);
    for (struct picoql_token token = picoql_token_skip_blanks(sql); token.kind != PICOQL_TOKEN_END;
         token = picoql_token_skip_blanks(token.end)) {
        const char *start = token.start + (token.kind == PICOQL_TOKEN_QUOTED);
        if (*token.start != '\'' && sqlite3_strnicmp(start, name, (int)length) == 0 &&
            picoql_token_at(start + length).kind != PICOQL_TOKEN_WORD)
            return (int)(token.start - sql);
    }
    return -1;
}

// A saved file has no table where a live schema has an unavailable one; its catalog says why.
static void explain_absence(sqlite3 *db, const char *qualified, const char *name,
                            struct picoql_error *error) {
    const char *schema = name == qualified ? "main" : qualified;
    int schema_length = name == qualified ? (int)strlen(schema) : (int)(name - 1 - qualified);
    char *sql = sqlite3_mprintf("SELECT unavailable FROM \"%.*w\"._tables WHERE name = %Q COLLATE NOCASE",
                                schema_length, schema, name);
    sqlite3_stmt *statement = NULL;
    if (sql && sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_text(statement, 0))
        picoql_fail(error, PICOQL_ERROR_UNAVAILABLE, "%s", (const char *)sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_free(sql);
}

// Newer versions of SQLite keep a name's double quotes in the message, and add advice after them.
static void copy_name(char *name, size_t size, const char *text) {
    bool is_quoted = *text == '"';
    snprintf(name, size, "%.*s", (int)strcspn(text + is_quoted, is_quoted ? "\"" : ""), text + is_quoted);
}

static void explain_sql(sqlite3 *db, const char *sql, struct picoql_error *error) {
#if SQLITE_VERSION_NUMBER >= 3038000
    if (sqlite3_error_offset(db) < (int)strlen(sql)) error->offset = sqlite3_error_offset(db);
#endif
    for (size_t i = 0; i < PICOQL_COUNT(unknown_names); i++) {
        const struct unknown_name *unknown = &unknown_names[i];
        if (strncmp(error->message, unknown->prefix, strlen(unknown->prefix)) != 0) continue;
        char qualified[sizeof error->message];
        copy_name(qualified, sizeof qualified, error->message + strlen(unknown->prefix));
        const char *dot = strrchr(qualified, '.'), *name = dot ? dot + 1 : qualified;
        if (error->offset < 0) error->offset = find_name(sql, qualified);
        suggest(db, unknown->candidates, sql, name, error);
        if (unknown == unknown_names) explain_absence(db, qualified, name, error);
        return;
    }
}

bool picoql_engine_diagnose(struct picoql_engine *engine, const char *sql, struct picoql_error *error) {
    const struct picoql_limits *limits = &engine->options.limits;
    const char *message = sqlite3_errmsg(engine->db);
    switch (sqlite3_errcode(engine->db)) {
    case SQLITE_OK:
    case SQLITE_NOMEM: return picoql_out_of_memory(error);
    case SQLITE_FULL:
        return picoql_fail(error, PICOQL_ERROR_LIMIT,
                           "temporary tables are larger than the limit of %zu bytes", limits->temp_bytes);
    case SQLITE_TOOBIG:
        return picoql_fail(error, PICOQL_ERROR_LIMIT, "a value is larger than the limit of %d bytes",
                           sqlite3_limit(engine->db, SQLITE_LIMIT_LENGTH, -1));
    case SQLITE_READONLY: return picoql_fail(error, PICOQL_ERROR_DENIED, PICOQL_READ_ONLY_MESSAGE);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_IOERR: return picoql_fail(error, PICOQL_ERROR_BAD_FILE, "the file is damaged: %s", message);
    default: break;
    }
    // SQLite refuses a write to a virtual table or a view before it asks the authorizer.
    if (sqlite3_strglob("table * may not be modified", message) == 0 ||
        sqlite3_strglob("cannot modify * because it is a view", message) == 0)
        return picoql_fail(error, PICOQL_ERROR_DENIED, PICOQL_READ_ONLY_MESSAGE);
    picoql_fail(error, PICOQL_ERROR_SQL, "%s", message);
    explain_sql(engine->db, sql, error);
    picoql_module_end_statement(&engine->module);
    return false;
}
