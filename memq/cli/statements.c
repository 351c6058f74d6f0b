#include "memq/cli/statements.h"

#include <stdlib.h>
#include <time.h>

static double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int print_each(const struct printer *printer, const struct source *source, struct picoql_query query) {
    const char *rest = source->text, *start;
    for (char *statement; (statement = next_statement(&rest, &start));) {
        query.sql = statement;
        struct picoql_error error;
        double started = monotonic_seconds();
        bool printed = target_print(printer->target, &query, printer->out, printer->mode, &error);
        free(statement);
        if (!printed) return say_sql_error(source, start, &error);
        if (printer->timer) printf("Run time: %.3f s\n", monotonic_seconds() - started);
    }
    return STATUS_OK;
}

int print_statements(const struct printer *printer, const struct source *source) {
    return print_each(printer, source, (struct picoql_query){0});
}

int print_script(const struct printer *printer, const struct script *script) {
    int status =
        print_each(printer, &script->source,
                   (struct picoql_query){.params = script->params, .param_count = script->param_count});
    char *caveat = status == STATUS_OK ? script_setting(script, "caveat") : NULL;
    if (caveat) {
        fflush(printer->out);
        say("%s", caveat);
    }
    free(caveat);
    return status;
}
