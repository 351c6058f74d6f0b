#include "memq/cli/shell/shell.h"

#include <fnmatch.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "memq/cli/shell/marks.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"

void shell_init(struct shell *shell, struct target *target, enum picoql_mode mode) {
    *shell = (struct shell){.printer = {.target = target, .out = stdout, .mode = mode}, .whole = target};
}

bool shell_deinit(struct shell *shell, struct picoql_error *error) {
    marks_deinit(shell);
    return shell_redirect(shell, NULL, error);
}

bool shell_redirect(struct shell *shell, const char *path, struct picoql_error *error) {
    bool closed = !shell->output_path || fclose(shell->printer.out) == 0;
    if (!closed) fail_on_file(error, "write", shell->output_path);
    free(shell->output_path);
    shell->output_path = NULL;
    shell->output_once = false;
    shell->printer.out = stdout;
    if (!closed || !path) return closed;

    FILE *file = fopen(path, "we");
    if (!file) return fail_on_file(error, "write", path);
    shell->printer.out = file;
    shell->output_path = allocated(strdup(path));
    return true;
}

// Shows what a statement or command printed, and ends a `.once` that was waiting for it.
static int finish_output(struct shell *shell, bool was_once, int status) {
    struct picoql_error error;
    if (shell->output_path && fflush(shell->printer.out) != 0 && status == STATUS_OK) {
        fail_on_file(&error, "write", shell->output_path);
        status = say_error(&error);
    }
    fflush(stdout);
    if (was_once && shell->output_once && !shell_redirect(shell, NULL, &error)) return say_error(&error);
    return status;
}

static int run_command(struct shell *shell, const struct shell_input *input, const char *text) {
    struct picoql_error error = {.kind = PICOQL_OK};
    struct dot_line line;
    bool ok = dot_line_parse(&line, shell_commands, text, &error), uses_once = false;
    if (ok) {
        FILE *before = shell->printer.out;
        long position = shell->output_once ? ftell(before) : 0;
        ok = line.command->run(shell, line.words, &error);
        // A setting such as .mode prints nothing, and leaves `.once` for what follows.
        uses_once = shell->output_once && shell->printer.out == before && ftell(before) != position;
        dot_line_deinit(&line);
    }
    if (!ok && error.kind != PICOQL_OK) {
        error.offset = -1;
        say_sql_error(&(struct source){input->name, text, input->line_count - 1}, text, &error);
    }
    return finish_output(shell, uses_once, ok ? STATUS_OK : STATUS_ERROR);
}

void shell_input_discard(struct shell_input *input) {
    free(input->pending);
    input->pending = NULL;
    input->pending_length = 0;
}

static int run_pending(struct shell *shell, struct shell_input *input) {
    struct source source = {input->name, input->pending, input->lines_before_pending};
    int status = print_statements(&shell->printer, &source);
    shell_input_discard(input);
    return finish_output(shell, true, status);
}

static void add_pending(struct shell_input *input, const char *line) {
    if (!input->pending) input->lines_before_pending = input->line_count - 1;
    size_t length = strlen(line);
    input->pending = allocated(realloc(input->pending, input->pending_length + length + sizeof "\n"));
    memcpy(mempcpy(input->pending + input->pending_length, line, length), "\n", sizeof "\n");
    input->pending_length += length + 1;
}

// Blanks and comments, none of them left open.
static bool is_only_comments(const char *sql) {
    const char *rest = sql, *start;
    size_t length;
    if (picoql_next_statement(&rest, &start, &length)) return false;
    char *ended = new_text("%s;", sql);
    bool is_closed = sqlite3_complete(ended);
    free(ended);
    return is_closed;
}

// What people try first in an unknown shell. No statement starts like that.
static bool is_command_without_dot(const char *line) {
    return fnmatch("@(help|quit|exit)*([; \t\r])", line, FNM_EXTMATCH) == 0;
}

int shell_take_line(struct shell *shell, struct shell_input *input, const char *line) {
    input->line_count++;
    const char *first = line + strspn(line, " \t");
    if (!input->pending && *first == '.') return run_command(shell, input, first + 1);
    if (!input->pending && is_command_without_dot(first)) return run_command(shell, input, first);
    bool may_be_empty = !input->pending || strstr(line, "*/");
    add_pending(input, line);
    if (may_be_empty && is_only_comments(input->pending))
        shell_input_discard(input);
    else if (strpbrk(line, ";/") && sqlite3_complete(input->pending))
        return run_pending(shell, input);
    return STATUS_OK;
}

int shell_read(struct shell *shell, FILE *stream, const char *name, bool stop_at_error) {
    struct shell_input input = {.name = name};
    bool failed = false, stopped = false;
    for (bool has_ended = false; !stopped && !has_ended;) {
        struct picoql_error error;
        char *text = read_through(stream, '\n', name, &error);
        if (!text) failed = stopped = say_error(&error);
        has_ended = text && !*text;
        for (char *rest = text; !stopped && rest && *rest;) {
            const char *line = strsep(&rest, "\n");
            if (!input.line_count) line = skip_byte_order_mark(line);
            failed |= shell_take_line(shell, &input, line) != STATUS_OK;
            stopped = shell->done || shell->interrupted || (failed && stop_at_error);
        }
        free(text);
    }
    if (input.pending && !stopped) failed |= run_pending(shell, &input) != STATUS_OK;
    shell_input_discard(&input);
    return failed ? STATUS_ERROR : STATUS_OK;
}
