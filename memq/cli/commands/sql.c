#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/statements.h"
#include "memq/client/files.h"

static int print_input(const struct printer *printer) {
    struct picoql_error error;
    char *text = read_text(NULL, &error);
    if (!text) return say_error(&error);
    int status =
        print_statements(printer, &(struct source){.name = "<stdin>", .text = skip_byte_order_mark(text)});
    free(text);
    return status;
}

static int run(const struct invocation *invocation) {
    const char *sql = invocation->operands[1];
    if (sql && *sql == '.')
        return usage_error(&sql_command,
                           "that is no SQL; for a command of the shell: echo '%s' | memq shell %s", sql,
                           invocation->operands[0]);
    struct target target;
    struct picoql_error error;
    if (!target_open(&target, invocation->operands[0], &invocation->target, &error)) return say_error(&error);
    struct printer printer = {.target = &target, .out = stdout, .mode = invocation->mode};
    int status = sql ? print_statements(&printer, &(struct source){.text = sql}) : print_input(&printer);
    target_close(&target);
    return status;
}

const struct command sql_command = {
    .name = "sql",
    .summary = "Run SQL and print the rows",
    .usage = "[FORMAT] [OPTION...] TARGET [SQL]",
    .description = "Runs the statements in SQL, or on standard input, and stops at the first error.",
    .options = OPTIONS(SINCE_OPTION),
    .examples = "  memq sql 4242 'SELECT function, live_bytes FROM sites ORDER BY 2 DESC LIMIT 5'\n"
                "  memq sql --csv memq.out.4242 < query.sql\n"
                "  memq sql --baseline old.memq new.memq 'SELECT peak_bytes FROM baseline.process'\n",
    .min_operands = 1,
    .max_operands = 2,
    .prints_rows = true,
    .queries = true,
    .run = run,
};
