#include <unistd.h>

#include "memq/cli/command.h"
#include "memq/cli/shell/shell.h"
#include "memq/cli/shell/terminal.h"

static int run(const struct invocation *invocation) {
    struct target target;
    struct picoql_error error;
    if (!target_open(&target, invocation->operands[0], &invocation->target, &error)) return say_error(&error);
    struct shell shell;
    shell_init(&shell, &target, invocation->mode);
    int status = isatty(STDIN_FILENO) ? terminal_run(&shell) : shell_read(&shell, stdin, "<stdin>", false);
    if (!shell_deinit(&shell, &error)) status = say_error(&error);
    target_close(&target);
    return status;
}

const struct command shell_command = {
    .name = "shell",
    .summary = "Ask questions in SQL, interactively",
    .usage = "[FORMAT] [OPTION...] [TARGET]",
    .description =
        "Reads SQL and dot commands, as sqlite3 does; `.help` lists them. Without a target, it attaches to\n"
        "the only running analysis. When the program ends, the shell carries on with its profile.",
    .options = OPTIONS(SINCE_OPTION),
    .examples = "  memq shell\n"
                "  memq shell --alloc-fn='zmalloc*' 4242\n"
                "  echo .resume | memq shell 4242\n",
    .max_operands = 1,
    .prints_rows = true,
    .queries = true,
    .run = run,
};
