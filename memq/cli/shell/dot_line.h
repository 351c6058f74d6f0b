// The syntax of the shell's dot commands: a dot, a name or an unambiguous start of one, then words.
// Single or double quotes keep blanks in a word; nothing else is special, but a final semicolon is dropped.
#pragma once

#include <stddef.h>

#include "picoql/error.h"

struct shell;

struct dot_command {
    const char *name;
    const char *usage;
    const char *doc;
    size_t min_words, max_words;
    bool ends_with_sql;  // Its last word is the rest of the line, as typed.
    // `words` end with NULL. To fail without a message, because one was printed, leave the error's kind
    // PICOQL_OK.
    bool (*run)(struct shell *shell, char **words, struct picoql_error *error);
};

struct dot_line {
    const struct dot_command *command;
    char **words;  // End with NULL.
    char *storage;
};

// `commands` end with a NULL name, and `text` starts after the dot. Deinitialise `line` only if this
// succeeds.
bool dot_line_parse(struct dot_line *line, const struct dot_command *commands, const char *text,
                    struct picoql_error *error);
void dot_line_deinit(struct dot_line *line);
