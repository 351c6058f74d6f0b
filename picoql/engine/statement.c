#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/engine/engine.h"
#include "picoql/vtab/plan.h"

static int bind(sqlite3_stmt *statement, int position, struct picoql_value value) {
    switch (value.type) {
    case PICOQL_INTEGER: return sqlite3_bind_int64(statement, position, value.integer);
    case PICOQL_REAL: return sqlite3_bind_double(statement, position, value.real);
    case PICOQL_TEXT:
        return sqlite3_bind_text64(statement, position, value.bytes, value.size, SQLITE_STATIC, SQLITE_UTF8);
    case PICOQL_BLOB: return sqlite3_bind_blob64(statement, position, value.bytes, value.size, SQLITE_STATIC);
    default: return sqlite3_bind_null(statement, position);
    }
}

static bool bind_params(sqlite3_stmt *statement, const struct picoql_query *query) {
    for (size_t i = 0; i < query->param_count; i++) {
        for (const char *prefix = ":@$"; *prefix; prefix++) {
            char *name = sqlite3_mprintf("%c%s", *prefix, query->params[i].name);
            if (!name) return false;
            int position = sqlite3_bind_parameter_index(statement, name);
            sqlite3_free(name);
            if (position && bind(statement, position, query->params[i].value) != SQLITE_OK) return false;
        }
    }
    return true;
}

static bool sink_stopped(struct picoql_run *run) {
    return picoql_fail(&run->error, PICOQL_ERROR_CANCELLED, "the statement was cancelled");
}

static bool send_columns(struct picoql_run *run, sqlite3_stmt *statement, const struct picoql_sink *sink) {
    int count = sqlite3_column_count(statement);
    const char *names[count + 1];
    for (int i = 0; i < count; i++) {
        names[i] = sqlite3_column_name(statement, i);
        if (!names[i]) return picoql_out_of_memory(&run->error);
    }
    return !sink->columns || sink->columns(sink->context, count, names) || sink_stopped(run);
}

static bool send_rows(struct picoql_run *run, sqlite3_stmt *statement, size_t max_rows,
                      const struct picoql_sink *sink) {
    // A statement that fails at once shows no header.
    int status = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if ((status != SQLITE_ROW && status != SQLITE_DONE) || !send_columns(run, statement, sink)) return false;
    int count = sqlite3_column_count(statement);
    struct picoql_value values[count + 1];
    for (size_t sent = 0; status == SQLITE_ROW; status = sqlite3_step(statement)) {
        for (int i = 0; i < count; i++)
            values[i] = picoql_value_from_sqlite(sqlite3_column_value(statement, i));
        if (sink->row && !sink->row(sink->context, count, values)) return sink_stopped(run);
        if (++sent == max_rows) return true;
    }
    return status == SQLITE_DONE;
}

static bool is_alone(struct picoql_run *run, const char *sql, const char *tail) {
    const char *second;
    size_t length;
    if (!picoql_next_statement(&tail, &second, &length)) return true;
    picoql_fail(&run->error, PICOQL_ERROR_SQL, "only one statement can be run at a time");
    run->error.offset = (int)(second - sql);
    return false;
}

bool picoql_engine_run(struct picoql_engine *engine, const struct picoql_query *query,
                       const struct picoql_sink *sink, struct picoql_error *error) {
    const struct picoql_limits *limits = &engine->options.limits;
    struct picoql_run *run = &engine->run;
    if (strlen(query->sql) > limits->statement_bytes)
        return picoql_fail(error, PICOQL_ERROR_LIMIT, "the statement is longer than the limit of %zu bytes",
                           limits->statement_bytes);
    double seconds = query->timeout_seconds > 0 ? query->timeout_seconds : limits->statement_seconds;
    picoql_run_begin(run, picoql_min(seconds, limits->statement_seconds), limits->working_bytes);

    sqlite3_stmt *statement;
    const char *tail;
    engine->guarded = true;
    engine->copies_views = false;
    bool ok = sqlite3_prepare_v2(engine->db, query->sql, -1, &statement, &tail) == SQLITE_OK &&
              is_alone(run, query->sql, tail) && bind_params(statement, query) &&
              send_rows(run, statement, query->max_rows, sink);
    sqlite3_finalize(statement);  // which keeps a failed step's error
    picoql_module_end_statement(&engine->module);
    engine->guarded = false;
    if (ok && engine->copies_views) ok = picoql_engine_copy_views(engine) == SQLITE_OK;
    if (run->error.kind == PICOQL_OK) return ok || picoql_engine_diagnose(engine, query->sql, error);
    *error = run->error;
    return false;
}
