#include "memq/client/baseline.h"

#include <stdlib.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/script.h"

char *query_for_schema(const char *schema, const char *name) {
    return new_text("WITH its_processes AS NOT MATERIALIZED (SELECT * FROM %1$s.processes),"
                    " its_sites AS NOT MATERIALIZED (SELECT * FROM %1$s._sites),"
                    " its_stacks AS NOT MATERIALIZED (SELECT * FROM %1$s._stacks),"
                    " its_frames AS NOT MATERIALIZED (SELECT * FROM %1$s._frames),"
                    " its_places AS NOT MATERIALIZED (SELECT * FROM %1$s._places) SELECT * FROM (%2$s)",
                    schema, sql_file_find(sql_session_files, name)->text);
}

// Creates the view _NAME, with the rows that the query of that name has for each of the two profiles.
static bool define_for_both(struct picoql_session *session, const char *name, struct picoql_error *error) {
    char *now = query_for_schema("main", name), *before = query_for_schema("baseline", name);
    char *sql = new_text(
        "CREATE TEMP VIEW _%s AS SELECT 0 AS is_baseline, * FROM (%s) UNION ALL SELECT 1, * FROM (%s)", name,
        now, before);
    bool defined = execute_each(session, sql, error);
    free(sql);
    free(before);
    free(now);
    return defined;
}

// The fingerprints of `_sites` tell more sites apart, but only those of `sites` hold across recorders.
#define BY_FINGERPRINT(table)                                                                                \
    "CREATE TEMP VIEW site_matches(is_baseline, site_id, key) AS SELECT 0, id, fingerprint FROM main." table \
    " UNION ALL SELECT 1, id, fingerprint FROM baseline." table

static bool define_site_matches(struct picoql_session *session, struct picoql_error *error) {
    static const char shared_depths[] =
        "CREATE TEMP TABLE _shared_depths AS SELECT min(iif(calls, calls, 12)) AS exact,"
        " min(nullif(calls, 0)) AS most, count(DISTINCT calls) > 1 AS differ,"
        " count(DISTINCT is_native) > 1 AS mixes_recorders FROM _stack_limits";
    static const struct picoql_query difference = {.sql =
                                                       "SELECT differ, mixes_recorders FROM _shared_depths"};
    // memq/web/queries.c, whose pages ask again and again, fills this table and points the view at it.
    static const char kept[] =
        "CREATE TEMP TABLE _kept_matches(is_baseline INTEGER, site_id INTEGER, key TEXT)";
    struct picoql_result found;
    if (!define_for_both(session, "stack_limits", error) || !execute_each(session, shared_depths, error) ||
        !execute_each(session, kept, error) || !picoql_session_query(session, &difference, &found, error))
        return false;
    bool differ = found.values[0].integer, mixes_recorders = found.values[1].integer;
    picoql_result_deinit(&found);
    if (!differ)
        return execute_each(session, mixes_recorders ? BY_FINGERPRINT("sites") : BY_FINGERPRINT("_sites"),
                            error);
    return define_for_both(session, "site_routes", error) &&
           execute_each(session, sql_file_find(sql_session_files, "site_matches")->text, error);
}

// SQLite looks for a name in every schema, so a table that only a newer baseline has would pass for the
// profile's. A temporary view keeps the name on the profile.
static bool hide_baseline_tables(struct picoql_session *session, struct picoql_error *error) {
    static const struct picoql_query query = {
        .sql =
            "SELECT printf('CREATE TEMP VIEW IF NOT EXISTS \"%w\" AS SELECT * FROM main.\"%w\"', name, name)"
            " FROM (SELECT name FROM baseline._tables EXCEPT SELECT name FROM main._tables)"};
    struct picoql_result views;
    if (!picoql_session_query(session, &query, &views, error)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < views.row_count; i++)
        ok = execute_each(session, views.values[i].bytes, error);
    picoql_result_deinit(&views);
    return ok;
}

bool baseline_attach(struct picoql_session *session, const char *path, struct picoql_error *error) {
    char *absolute = absolute_path(path);
    bool attached = picoql_session_attach(session, absolute, "baseline", error);
    free(absolute);
    return attached && hide_baseline_tables(session, error) && define_site_matches(session, error);
}

bool misses_site_matches(const struct picoql_error *error) {
    const char *table = error->missing_table;
    return strcasecmp(table, "site_matches") == 0 || strcasecmp(table, "temp.site_matches") == 0;
}

bool misses_baseline(const struct picoql_error *error) {
    return misses_site_matches(error) ||
           strncasecmp(error->missing_table, "baseline.", strlen("baseline.")) == 0;
}
