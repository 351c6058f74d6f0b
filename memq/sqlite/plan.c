#include "memq/sqlite/plan.h"

#include <stdlib.h>

#include "memq/sqlite/values.h"

#define MARK "/* memq "

enum { LAST_BIT = 63, TYPICAL_ROWS = 100000, ROWS_PER_KEY = 10, COST_OF_REQUEST = 20 };

// LIKE and GLOB are missing, since a client can redefine them.
static const struct comparison {
    int op;
    char symbol;  // 0 if it has no right side
    const char *sql;
} comparisons[] = {
    {SQLITE_INDEX_CONSTRAINT_EQ, '=', "="},
    {SQLITE_INDEX_CONSTRAINT_IS, 'i', "IS"},
    {SQLITE_INDEX_CONSTRAINT_NE, '!', "<>"},
    {SQLITE_INDEX_CONSTRAINT_GT, '>', ">"},
    {SQLITE_INDEX_CONSTRAINT_GE, 'g', ">="},
    {SQLITE_INDEX_CONSTRAINT_LT, '<', "<"},
    {SQLITE_INDEX_CONSTRAINT_LE, 'l', "<="},
    {SQLITE_INDEX_CONSTRAINT_ISNULL, 0, "IS NULL"},
    {SQLITE_INDEX_CONSTRAINT_ISNOTNULL, 0, "IS NOT NULL"},
    {0},
};

static bool is_equality(char symbol) { return symbol == '=' || symbol == 'i'; }

// SQLite tells what these ask from 3.38 on.
#if SQLITE_VERSION_NUMBER >= 3038000
static bool can_ask(void) { return sqlite3_libversion_number() >= 3038000; }
static struct picoql_value literal_of(sqlite3_index_info *info, int term) {
    sqlite3_value *value;
    return can_ask() && sqlite3_vtab_rhs_value(info, term, &value) == SQLITE_OK ? value_from_sqlite(value)
                                                                                : picoql_null();
}
static bool is_list(sqlite3_index_info *info, int term) {
    return can_ask() && sqlite3_vtab_in(info, term, -1);
}
static bool is_limit(int op) { return op == SQLITE_INDEX_CONSTRAINT_LIMIT; }
static bool is_offset(int op) { return op == SQLITE_INDEX_CONSTRAINT_OFFSET; }
#else
static struct picoql_value literal_of(sqlite3_index_info *info, int term) {
    return (void)info, (void)term, picoql_null();
}
static bool is_list(sqlite3_index_info *info, int term) { return (void)info, (void)term, false; }
static bool is_limit(int op) { return (void)op, false; }
static bool is_offset(int op) { return (void)op, false; }
#endif

// Whether a number equals text depends on the other side's affinity, which only the client's SQLite knows.
static bool compares_alike(const struct column_shape *column, struct picoql_value value) {
    if (value.type == PICOQL_TEXT) return column->type == PICOQL_TEXT;
    return value.type == PICOQL_NULL || value.type == PICOQL_BLOB || column->type == PICOQL_INTEGER ||
           column->type == PICOQL_REAL;
}

static const struct comparison *comparison_of(const struct table_shape *table, sqlite3_index_info *info,
                                              int term) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    const struct comparison *found = comparisons;
    while (found->sql && found->op != constraint->op) found++;
    if (!found->sql || !constraint->usable || constraint->iColumn < 0) return NULL;
    if (!found->symbol || table->columns[constraint->iColumn].type == PICOQL_INTEGER) return found;
    if (table->columns[constraint->iColumn].type == PICOQL_REAL) return found;
    // SQLite does not tell the collation of a <>, and forgets that of an IN's subquery.
    bool is_binary = sqlite3_stricmp(sqlite3_vtab_collation(info, term), "BINARY") == 0;
    return is_equality(found->symbol) && is_binary && !is_list(info, term) ? found : NULL;
}

// A fraction might not read back exactly, so it goes as a key.
static char *literal_sql(const struct column_shape *column, struct picoql_value value) {
    if (!compares_alike(column, value)) return NULL;
    value = value_as_integer(value);
    if (value.type == PICOQL_INTEGER) return sqlite3_mprintf("%lld", (long long)value.integer);
    if (value.type == PICOQL_TEXT && strlen(value.bytes) == value.size)
        return sqlite3_mprintf("%Q", value.bytes);
    return NULL;
}

static void write_select(sqlite3_str *sql, const struct table_shape *table, uint64_t columns) {
    sqlite3_str_appendf(sql, "%sSELECT ", table->setup ? table->setup : "");
    int count = 0;
    for (int i = 0; i < table->column_count; i++)
        if (plan_position(&(struct plan){.columns = columns}, i) >= 0)
            sqlite3_str_appendf(sql, "%s\"%w\"", count++ ? ", " : "", table->columns[i].name);
    sqlite3_str_appendf(sql, "%s FROM \"%w\"", count ? "" : "0", table->name);
}

// SQLite offers a LIMIT only if all filters and the ORDER BY are this table's. It still sorts and counts.
static void write_limit(sqlite3_str *sql, const struct table_shape *table, sqlite3_index_info *info,
                        int written_filters) {
    struct picoql_value limit = picoql_null(), offset = picoql_integer(0);
    for (int term = 0; term < info->nConstraint; term++) {
        if (is_limit(info->aConstraint[term].op))
            limit = literal_of(info, term);
        else if (is_offset(info->aConstraint[term].op))
            offset = literal_of(info, term);
        else
            written_filters--;
    }
    if (written_filters || limit.type != PICOQL_INTEGER || offset.type != PICOQL_INTEGER) return;
    if ((uint64_t)limit.integer > INT32_MAX || (uint64_t)offset.integer > INT32_MAX) return;
    for (int i = 0; i < info->nOrderBy; i++)
        if (info->aOrderBy[i].iColumn < 0) return;
    for (int i = 0; i < info->nOrderBy; i++)
        sqlite3_str_appendf(sql, "%s \"%w\"%s", i ? "," : " ORDER BY",
                            table->columns[info->aOrderBy[i].iColumn].name,
                            info->aOrderBy[i].desc ? " DESC" : "");
    sqlite3_str_appendf(sql, " LIMIT %lld", (long long)limit.integer + offset.integer);
}

int plan_choose(const struct table_shape *table, sqlite3_index_info *info) {
    sqlite3_str *sql = sqlite3_str_new(NULL), *keys = sqlite3_str_new(NULL);
    write_select(sql, table, info->colUsed);
    int written = 0, key_count = 0;
    double rows = TYPICAL_ROWS;
    for (int term = 0; term < info->nConstraint; term++) {
        const struct comparison *comparison = comparison_of(table, info, term);
        if (!comparison) continue;
        int column = info->aConstraint[term].iColumn;
        char *literal =
            comparison->symbol ? literal_sql(&table->columns[column], literal_of(info, term)) : NULL;
        if (literal || !comparison->symbol) {
            sqlite3_str_appendf(sql, " %s \"%w\" %s%s%z", written++ ? "AND" : "WHERE",
                                table->columns[column].name, comparison->sql, literal ? " " : "", literal);
            // A literal such as kind = 'heap' may keep many rows, so it must not look as good as a join.
            rows /= is_equality(comparison->symbol) ? 4 : 1.5;
        } else if (key_count < MAX_KEYS) {
            sqlite3_str_appendf(keys, " %d%c", column, comparison->symbol);
            info->aConstraintUsage[term].argvIndex = ++key_count;
            rows = is_equality(comparison->symbol) && rows > ROWS_PER_KEY ? ROWS_PER_KEY : rows / 1.5;
        }
    }
    write_limit(sql, table, info, written);
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->estimatedCost = rows + COST_OF_REQUEST;
    if (sqlite3_str_errcode(sql) == SQLITE_OK && sqlite3_str_errcode(keys) == SQLITE_OK)
        info->idxStr = sqlite3_mprintf(MARK "%llx %d%s */ %s", info->colUsed, written + key_count,
                                       sqlite3_str_value(keys), sqlite3_str_value(sql));
    info->needToFreeIdxStr = true;
    sqlite3_free(sqlite3_str_finish(keys));
    sqlite3_free(sqlite3_str_finish(sql));
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

bool plan_parse(const char *text, struct plan *plan) {
    if (strncmp(text, MARK, strlen(MARK)) != 0) return false;
    char *next;
    *plan = (struct plan){.columns = strtoull(text + strlen(MARK), &next, 16)};
    plan->filter_count = (int)strtol(next, &next, 10);
    for (; strncmp(next, " */ ", 4) != 0; plan->key_count++) {
        if (plan->key_count == MAX_KEYS) return false;
        plan->keys[plan->key_count].column = (int)strtol(next, &next, 10);
        if (!*next) return false;
        plan->keys[plan->key_count].symbol = *next++;
    }
    const char *first = next + 4, *end = first;
    if (!picoql_next_statement(&end, &(const char *){0}, &(size_t){0})) return false;
    plan->sql = *end ? end : first;
    plan->setup_length = plan->sql - first;
    return true;
}

int plan_position(const struct plan *plan, int column) {
    int bit = column < LAST_BIT ? column : LAST_BIT;
    if (!(plan->columns >> bit & 1)) return -1;
    return __builtin_popcountll(plan->columns & ((1ULL << bit) - 1)) + column - bit;
}

struct lookup plan_lookup(const struct plan *plan, const struct table_shape *table,
                          sqlite3_value **arguments) {
    struct lookup lookup = {0};
    for (int i = 0; i < plan->key_count; i++) {
        const struct comparison *comparison = comparisons;
        while (comparison->symbol != plan->keys[i].symbol) comparison++;
        struct lookup_key key = {plan->keys[i].column, comparison->sql, is_equality(comparison->symbol),
                                 value_from_sqlite(arguments[i])};
        lookup.matches_nothing |=
            key.value.type == PICOQL_NULL && comparison->op != SQLITE_INDEX_CONSTRAINT_IS;
        if (compares_alike(&table->columns[key.column], key.value)) lookup.keys[lookup.count++] = key;
    }
    return lookup;
}

char *plan_sql_with_keys(const struct plan *plan, const struct table_shape *table,
                         const struct lookup *lookup) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, plan->sql);
    for (int i = 0; i < lookup->count; i++)
        sqlite3_str_appendf(sql, " %s \"%w\" %s :%d",
                            i || plan->filter_count > plan->key_count ? "AND" : "WHERE",
                            table->columns[lookup->keys[i].column].name, lookup->keys[i].comparison, i);
    return sqlite3_str_finish(sql);
}
