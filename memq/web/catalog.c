#include "memq/web/catalog.h"

#include "memq/client/connect.h"
#include "memq/client/script.h"
#include "memq/common/sql_functions.h"
#include "memq/web/values.h"

static json_t *status_to_json(const struct target *target, json_t *state, json_t *pid, json_t *command) {
    return json_pack("{sbsosososo}", "live", target_is_live(target), "state", state, "pid", pid, "command",
                     command, "profile", text_to_json(target->profile));
}

static json_t *ask_program(struct target *target, struct picoql_error *error) {
    json_t *reply = picoql_session_command(target->session, "status", NULL, error);
    if (!reply) return NULL;
    json_t *status = status_to_json(target, text_to_json(reply_text(reply, "state")),
                                    json_integer(target->pid), text_to_json(reply_text(reply, "command")));
    json_decref(reply);
    return status;
}

// When the program has ended, the query moves on to its profile.
json_t *catalog_status(struct target *target, struct picoql_error *error) {
    static const struct picoql_query query = {.sql =
                                                  "SELECT coalesce(state, 'merged'), pid, coalesce(command, "
                                                  "'') FROM (SELECT 1) LEFT JOIN main.process"};
    if (target_is_live(target)) {
        json_t *status = ask_program(target, error);
        if (status || error->kind != PICOQL_ERROR_GONE) return status;
    }
    struct picoql_result result;
    if (!target_query(target, &query, &result, error)) return NULL;
    json_t *status = status_to_json(target, value_to_json(result.values[0]), value_to_json(result.values[1]),
                                    value_to_json(result.values[2]));
    picoql_result_deinit(&result);
    return status;
}

json_t *catalog_baseline(const char *path, time_t marked_at) {
    if (marked_at) return json_pack("{sI}", "marked_at", (json_int_t)marked_at);
    return path ? json_pack("{so}", "path", text_to_json(path)) : json_null();
}

static void append_rows(json_t *tables, const struct picoql_result *result) {
    json_t *columns = NULL;
    for (size_t i = 0; i < result->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(result, i);
        if (row[0].integer == 1) {
            columns = json_array();
            json_array_append_new(tables, json_pack("{sosososo}", "name", value_to_json(row[1]), "doc",
                                                    value_to_json(row[2]), "unavailable",
                                                    value_to_json(row[3]), "columns", columns));
        }
        if (row[4].type != PICOQL_NULL)
            json_array_append_new(columns, json_pack("{sososo}", "name", value_to_json(row[4]), "type",
                                                     value_to_json(row[5]), "doc", value_to_json(row[6])));
    }
}

#define TABLES_SQL(schema, prefix)                                                                           \
    "SELECT row_number() OVER (PARTITION BY t.name ORDER BY c.position) AS nth, '" prefix "' || t.name,"     \
    " coalesce(t.doc, ''), t.unavailable, c.name, coalesce(c.type, ''), coalesce(c.doc, '')"                 \
    " FROM " schema "._tables t LEFT JOIN " schema                                                           \
    "._columns c ON c.table_name = t.name AND c.name NOT GLOB '_*'"                                          \
    " WHERE t.name NOT GLOB '_*' ORDER BY t.name, nth"

static const char site_matches_sql[] =
    "SELECT column1, 'site_matches', 'One row per site of the profile and of its baseline. To compare them, "
    "add up"
    " each side''s sites by `key`.', NULL, column2, column3, column4 FROM (VALUES"
    " (1, 'is_baseline', 'INTEGER', '1 for a row of `baseline.sites`, 0 for one of `sites`.'),"
    " (2, 'site_id', 'INTEGER', 'The site.'),"
    " (3, 'key', 'TEXT', 'The same for sites that match. It means nothing outside this comparison.'))";

static bool append_tables(json_t *tables, struct target *target, const char *sql,
                          struct picoql_error *error) {
    struct picoql_result result;
    if (!target_query(target, &(struct picoql_query){.sql = sql}, &result, error)) return false;
    append_rows(tables, &result);
    picoql_result_deinit(&result);
    return true;
}

json_t *catalog_schema(struct target *target, struct picoql_error *error) {
    json_t *tables = json_array();
    bool ok = append_tables(tables, target, TABLES_SQL("main", ""), error);
    if (ok && target->options.baseline)
        ok = append_tables(tables, target, site_matches_sql, error) &&
             append_tables(tables, target, TABLES_SQL("baseline", "baseline."), error);
    if (!ok) {
        json_decref(tables);
        return NULL;
    }
    json_t *functions = json_array();
    for (const struct sql_function *each = sql_functions; each->name; each++)
        json_array_append_new(functions, json_pack("{ssssss}", "name", each->name, "parameters",
                                                   each->parameters, "doc", each->doc));
    return json_pack("{soso}", "tables", tables, "functions", functions);
}

static json_t *script_to_json(const struct script *script) {
    json_t *params = json_array();
    for (size_t i = 0; i < script->param_count; i++)
        json_array_append_new(params, json_pack("{sssoss}", "name", script->params[i].name, "default",
                                                value_to_json(script->params[i].value), "doc",
                                                script->docs[i] ? script->docs[i] : ""));
    return json_pack("{ssssssso}", "name", script->source.name, "purpose", script->purpose, "sql",
                     script->source.text, "params", params);
}

json_t *catalog_scripts(struct picoql_error *error) {
    json_t *scripts = json_array();
    for (const struct sql_file *file = sql_scripts_files; file->name; file++) {
        struct script script;
        if (!script_parse(&script, file->name, file->text, error)) {
            json_decref(scripts);
            return NULL;
        }
        json_array_append_new(scripts, script_to_json(&script));
        script_deinit(&script);
    }
    return scripts;
}
