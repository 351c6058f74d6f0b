#include "memq/cli/shell/catalog.h"

#include "memq/client/memory.h"

// The user's temporary tables and views too, but not those that stand in for memq's under --alloc-fn.
#define WITH_CHOSEN_TABLES                                                                                   \
    "WITH every(name, doc, unavailable, sql) AS ("                                                           \
    "  SELECT name, doc, unavailable, NULL FROM main._tables"                                                \
    "  UNION ALL SELECT name, 'Temporary.', NULL, sql FROM temp.sqlite_schema"                               \
    "  WHERE type IN ('table', 'view') AND name NOT IN (SELECT name FROM main._tables)),"                    \
    " chosen AS (SELECT * FROM every WHERE iif(:pattern IS NULL, name NOT GLOB '_*',"                        \
    "  lower(name) GLOB replace(lower(:pattern), '%', '*'))) "

static const char tables_query[] = WITH_CHOSEN_TABLES
    "SELECT printf('%-*s  %s', max(length(name)) OVER (), name,"
    "  coalesce('(' || unavailable || ')', iif(instr(doc, '. '), substr(doc, 1, instr(doc, '. ')), doc)))"
    " FROM chosen ORDER BY name";

static const char schema_query[] = WITH_CHOSEN_TABLES
    ", listed AS (SELECT table_name, position, doc,"
    "  rtrim(printf('%s %s', name, type)) || iif(position < max(position) OVER win, ',', '') AS definition"
    "  FROM main._columns WHERE table_name IN (SELECT name FROM chosen) AND name NOT GLOB '_*'"
    "  WINDOW win AS (PARTITION BY table_name))"
    " SELECT line FROM ("
    "  SELECT name, -3 AS position, '-- ' || replace(doc, char(10), char(10) || '-- ') AS line FROM chosen"
    "  UNION ALL SELECT name, -2, '-- Unavailable: ' || unavailable FROM chosen"
    "  UNION ALL SELECT name, -1, coalesce(sql || ';', printf('CREATE TABLE %s (', name)) FROM chosen"
    "  UNION ALL SELECT table_name, position, rtrim(printf('  %-*s  %s',"
    "   max(length(definition)) OVER (PARTITION BY table_name), definition, '-- ' || doc)) FROM listed"
    "  UNION ALL SELECT name, 1e9, ');' FROM chosen WHERE sql IS NULL)"
    " WHERE line IS NOT NULL ORDER BY name, position";

static const char names_query[] = WITH_CHOSEN_TABLES
    ", mentioned AS (SELECT name FROM chosen"
    "  WHERE ' ' || lower(:statement) || ' ' GLOB '*[^a-z0-9_]' || name || '[^a-z0-9_]*')"
    " SELECT name FROM chosen"
    " UNION SELECT name FROM main._columns WHERE NOT :tables_only AND name NOT GLOB '_*' AND table_name IN ("
    "  SELECT name FROM mentioned UNION SELECT name FROM chosen WHERE NOT EXISTS (SELECT 1 FROM mentioned))";

static const char temporary_columns_query[] =
    "SELECT DISTINCT c.name FROM temp.sqlite_schema t, pragma_table_info(t.name, 'temp') c"
    " WHERE t.type = 'table'"
    " AND (instr(lower(:statement), lower(t.name)) OR :statement NOT LIKE '%FROM%')";

static bool print_lines(struct target *target, const char *sql, const char *pattern, FILE *out,
                        struct picoql_error *error) {
    struct picoql_query query = {
        .sql = sql, .params = &(struct picoql_param){"pattern", picoql_text(pattern)}, .param_count = 1};
    struct picoql_result lines;
    if (!target_query(target, &query, &lines, error)) return false;
    bool printed = lines.row_count
                       ? picoql_print_result(out, PICOQL_MODE_LIST, &lines, error)
                       : picoql_fail(error, PICOQL_ERROR_FAILED, "no table matches '%s'; see .tables",
                                     pattern ? pattern : "*");
    picoql_result_deinit(&lines);
    return printed;
}

bool catalog_print_tables(struct target *target, const char *pattern, FILE *out, struct picoql_error *error) {
    return print_lines(target, tables_query, pattern, out, error);
}

bool catalog_print_schema(struct target *target, const char *pattern, FILE *out, struct picoql_error *error) {
    return print_lines(target, schema_query, pattern, out, error);
}

bool catalog_temporary_columns(struct target *target, const char *statement, struct picoql_result *names,
                               struct picoql_error *error) {
    struct picoql_query query = {.sql = temporary_columns_query,
                                 .params = &(struct picoql_param){"statement", picoql_text(statement)},
                                 .param_count = 1};
    return target_query(target, &query, names, error);
}

bool catalog_instance_types(struct target *target, struct picoql_result *names, struct picoql_error *error) {
    return target_query(target, &(struct picoql_query){.sql = "SELECT DISTINCT name FROM _instance_types"},
                        names, error);
}

bool catalog_names(struct target *target, const char *statement, bool tables_only,
                   struct picoql_result *names, struct picoql_error *error) {
    struct picoql_param params[] = {{"statement", picoql_text(statement)},
                                    {"tables_only", picoql_integer(tables_only)}};
    struct picoql_query query = {.sql = names_query, .params = params, .param_count = COUNT_OF(params)};
    return target_query(target, &query, names, error);
}
