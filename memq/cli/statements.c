#include "memq/cli/statements.h"

#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/interval.h"
#include "memq/cli/readable.h"
#include "memq/client/memory.h"

// Prints the header's remark of that name, and returns whether it has one.
static bool remark(const struct printer *printer, const struct script *script, const char *name) {
    char *text = script_setting(script, name);
    if (!text) return false;
    fflush(printer->out);
    say("%s", text);
    free(text);
    return true;
}

static bool is_for_people(enum picoql_mode mode) {
    return mode == PICOQL_MODE_BOX || mode == PICOQL_MODE_MARKDOWN || mode == PICOQL_MODE_LINE;
}

// People should not take an empty or a cut table for the whole answer.
static bool print_for_people(const struct printer *printer, const struct script *script,
                             const struct picoql_query *query, struct picoql_error *error) {
    struct picoql_result result;
    if (!target_query(printer->target, query, &result, error)) return false;
    char *shares = script_setting(script, "shares");
    bool printed = print_readable(printer->out, printer->mode, &result, shares, error);
    free(shares);
    bool is_empty = result.column_count && !result.row_count;
    if (is_empty && !remark(printer, script, "empty") && isatty(fileno(printer->out))) say("no rows");
    if (printed && result.row_count && result.row_count == script_default_limit(script))
        say("stopped at %zu rows; limit=N may show more", result.row_count);
    picoql_result_deinit(&result);
    return printed;
}

// `script` is NULL for plain SQL.
static int print_each(const struct printer *printer, const struct source *source,
                      const struct script *script) {
    const char *rest = source->text, *start;
    for (char *statement; (statement = next_statement(&rest, &start));) {
        struct picoql_query query = {.sql = statement};
        if (script) query.params = script->params, query.param_count = script->param_count;
        struct picoql_error error;
        double started = interval_now();
        bool printed = script && is_for_people(printer->mode)
                           ? print_for_people(printer, script, &query, &error)
                           : target_print(printer->target, &query, printer->out, printer->mode, &error);
        free(statement);
        if (!printed) return say_sql_error(source, start, &error);
        if (printer->timer) printf("Run time: %.3f s\n", interval_now() - started);
    }
    return STATUS_OK;
}

int print_statements(const struct printer *printer, const struct source *source) {
    return print_each(printer, source, NULL);
}

int print_script(const struct printer *printer, const struct script *script) {
    int status = print_each(printer, &script->source, script);
    if (status == STATUS_OK) remark(printer, script, "caveat");
    return status;
}
