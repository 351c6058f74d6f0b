// The shell's state, and how it takes lines: SQL gathers until a statement is complete, and a line that
// starts with a dot between statements is a command.
#pragma once

#include <signal.h>

#include "memq/cli/merge/period.h"
#include "memq/cli/shell/dot_line.h"
#include "memq/cli/statements.h"

// The shell keeps its marks itself, so that they outlast the server.
struct mark {
    char *name;
    char *snapshot;  // A temporary file.
    struct mark *next;
};

struct shell {
    struct printer printer;  // Its target is one of the next two.
    struct target *whole;
    struct period period;  // That .between has chosen.
    char *output_path;     // NULL for standard output.
    bool output_once;
    struct mark *marks;  // The latest first.
    bool follows_mark;   // Reports and exports start at that one.
    int read_depth;
    bool done;
    volatile sig_atomic_t interrupted;
};

// One stream of lines. All zeros but the name is a fresh one.
struct shell_input {
    const char *name;  // For errors; NULL for a terminal.
    int line_count;
    char *pending;  // The unfinished statement, or NULL.
    size_t pending_length;
    int lines_before_pending;
};

// Ends with a NULL name.
extern const struct dot_command shell_commands[];

void shell_init(struct shell *shell, struct target *target, enum picoql_mode mode);

// Fails when the rest of the output cannot be written.
bool shell_deinit(struct shell *shell, struct picoql_error *error);

// Sends results to a file, or back to standard output when `path` is NULL.
bool shell_redirect(struct shell *shell, const char *path, struct picoql_error *error);

// These report errors themselves, and return an exit status.
int shell_take_line(struct shell *shell, struct shell_input *input, const char *line);
int shell_read(struct shell *shell, FILE *stream, const char *name, bool stop_at_error);

void shell_input_discard(struct shell_input *input);
