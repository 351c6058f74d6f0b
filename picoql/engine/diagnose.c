// Explains a failed statement: its kind, its place, and the name that was probably meant.
//
// SQLite has one code for most mistakes, and its wording changes between versions. So each name in the
// message is tried in a few probes, which are statements with one known mistake. The probe that fails with
// the very same message tells what the mistake was.
#include <ctype.h>
#include <stdio.h>

#include "picoql/base/base.h"
#include "picoql/engine/engine.h"
#include "picoql/token.h"

enum { MAX_NAME = sizeof((struct picoql_error){0}.suggestion) - 1 };

#define RELATIONS                                                                                            \
    "(SELECT name FROM main.sqlite_master WHERE type IN ('table', 'view') UNION "                            \
    " SELECT name FROM temp.sqlite_master WHERE type IN ('table', 'view'))"

enum mistake { UNKNOWN_TABLE, UNKNOWN_COLUMN, UNKNOWN_FUNCTION, READ_ONLY_TABLE, MISTAKES };

// `candidates` lists the names that may have been meant; ?1 is the failed statement.
static const struct {
    const char *probe, *candidates;
} mistakes[MISTAKES] = {
    [UNKNOWN_TABLE] = {"SELECT 1 FROM %s",
                       "SELECT name FROM " RELATIONS " UNION SELECT name FROM main._tables"},
    [UNKNOWN_COLUMN] = {"SELECT %s",
                        "SELECT name FROM main._columns WHERE instr(lower(?1), lower(table_name)) UNION ALL "
                        "SELECT c.name FROM temp.sqlite_master t, pragma_table_info(t.name) c WHERE "
                        "instr(lower(?1), lower(t.name))"},
    [UNKNOWN_FUNCTION] = {"SELECT %s()", "SELECT DISTINCT name FROM pragma_function_list"},
    // SQLite refuses a write to a virtual table or a view before it asks the authorizer.
    [READ_ONLY_TABLE] = {"DELETE FROM %s", NULL},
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

// Probes are compiled, and never run.
static bool fails_alike(sqlite3 *db, const char *probe, const char *name, const char *message) {
    char *sql = sqlite3_mprintf(probe, name);
    sqlite3_stmt *statement = NULL;
    bool is_alike = sql && sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_ERROR &&
                    strcmp(sqlite3_errmsg(db), message) == 0;
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return is_alike;
}

static enum mistake mistake_with(sqlite3 *db, const char *name, const char *message) {
    // A bare keyword would make the probe a syntax error.
    char *quoted = sqlite3_mprintf("\"%w\"", name);
    const char *spelling = quoted && sqlite3_keyword_check(name, (int)strlen(name)) ? quoted : name;
    enum mistake mistake = 0;
    while (mistake < MISTAKES && !fails_alike(db, mistakes[mistake].probe, spelling, message)) mistake++;
    sqlite3_free(quoted);
    return mistake;
}

// Copies the next name in `*text`, such as a, a.b or "a".
static bool next_name(const char **text, char *name, size_t size) {
    struct picoql_token token = picoql_token_at(*text);
    while (token.kind != PICOQL_TOKEN_END && token.kind != PICOQL_TOKEN_WORD && *token.start != '"')
        token = picoql_token_at(token.end);
    const char *start = token.start;
    while (token.kind == PICOQL_TOKEN_WORD && *token.end == '.' &&
           picoql_token_at(token.end + 1).kind == PICOQL_TOKEN_WORD)
        token = picoql_token_at(token.end + 1);
    snprintf(name, size, "%.*s", (int)(token.end - start), start);
    *text = token.end;
    return *name;
}

static void explain_sql(sqlite3 *db, const char *sql, struct picoql_error *error) {
#if SQLITE_VERSION_NUMBER >= 3038000
    if (sqlite3_error_offset(db) < (int)strlen(sql)) error->offset = sqlite3_error_offset(db);
#endif
    char spelling[sizeof error->message];
    enum mistake mistake = MISTAKES;
    for (const char *rest = error->message;
         mistake == MISTAKES && next_name(&rest, spelling, sizeof spelling);)
        mistake = mistake_with(db, spelling, error->message);
    if (mistake == READ_ONLY_TABLE) picoql_fail(error, PICOQL_ERROR_DENIED, PICOQL_READ_ONLY_MESSAGE);
    if (mistake >= READ_ONLY_TABLE) return;
    char *qualified = spelling + (*spelling == '"');
    *strchrnul(qualified, '"') = '\0';
    const char *dot = strrchr(qualified, '.'), *name = dot ? dot + 1 : qualified;
    if (error->offset < 0) error->offset = find_name(sql, qualified);
    suggest(db, mistakes[mistake].candidates, sql, name, error);
    if (mistake != UNKNOWN_TABLE) return;
    snprintf(error->missing_table, sizeof error->missing_table, "%.*s", (int)sizeof error->missing_table - 1,
             qualified);
    explain_absence(db, qualified, name, error);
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
    picoql_fail(error, PICOQL_ERROR_SQL, "%s", message);
    explain_sql(engine->db, sql, error);
    picoql_module_end_statement(&engine->module);
    return false;
}
