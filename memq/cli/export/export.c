#include "memq/cli/export/export.h"

#include <assert.h>
#include <stdlib.h>

#include "memq/client/script.h"

const char *export_sql(const char *name) { return sql_file_find(sql_export_files, name)->text; }

void export_free_results(struct export_job *job) {
    while (job->result_count) picoql_result_deinit(&job->results[--job->result_count]);
}

static bool add_result(struct export_job *job, const char *sql, struct picoql_error *error) {
    assert(job->result_count < EXPORT_MAX_RESULTS);
    struct picoql_result *result = &job->results[job->result_count++];
    return target_query(&job->target, &(struct picoql_query){.sql = sql}, result, error);
}

struct gathering {
    struct export_job *job;
    const char *const *scripts;
};

static bool run_scripts(void *context, struct picoql_error *error) {
    const struct gathering *gathering = context;
    export_free_results(gathering->job);
    bool ok = true;
    for (const char *const *script = gathering->scripts; ok && *script; script++) {
        const char *rest = *script;
        for (char *statement; ok && (statement = next_statement(&rest, NULL)); free(statement))
            ok = add_result(gathering->job, statement, error);
    }
    return ok;
}

bool export_gather(struct export_job *job, const char *const *scripts, struct picoql_error *error) {
    return target_at_one_instant(&job->target, run_scripts, &(struct gathering){job, scripts}, error);
}

bool export_say_gaps(struct export_job *job, struct picoql_error *error) {
    if (!add_result(job, export_sql("gaps"), error)) return false;
    const struct picoql_result *gaps = &job->results[job->result_count - 1];
    for (size_t i = 0; i < gaps->row_count; i++) say("notice: %s", gaps->values[i].bytes);
    return true;
}

bool export_has_table(struct export_job *job, const char *table, bool *answer, struct picoql_error *error) {
    struct picoql_query query = {
        .sql = "SELECT 1 FROM _tables WHERE name = :table AND unavailable IS NULL",
        .params = &(struct picoql_param){"table", picoql_text(table)},
        .param_count = 1,
    };
    struct picoql_result result;
    if (!target_query(&job->target, &query, &result, error)) return false;
    *answer = result.row_count > 0;
    picoql_result_deinit(&result);
    return true;
}

static int compare_ids(const void *id, const void *row) {
    int64_t wanted = *(const int64_t *)id, found = integer_of(*(const struct picoql_value *)row);
    return (wanted > found) - (wanted < found);
}

size_t find_row(const struct picoql_result *rows, int64_t id) {
    if (!rows->row_count) return 0;
    const struct picoql_value *row =
        bsearch(&id, rows->values, rows->row_count, rows->column_count * sizeof *row, compare_ids);
    return row ? (size_t)(row - rows->values) / rows->column_count : rows->row_count;
}

bool column_has_null(const struct picoql_result *rows, int column) {
    for (size_t i = 0; i < rows->row_count; i++)
        if (picoql_result_row(rows, i)[column].type == PICOQL_NULL) return true;
    return false;
}
