// What SQLite would accept in a file of rules, and a check must not.
#pragma once

// Where the next header's comment starts, or else the end of the text. `*name` is then for the caller to
// free. Strings and block comments hold no header.
const char *syntax_next_header(const char *text, char **name);

struct syntax_fault {
    const char *at;
    const char *message;  // NULL when all is well.
};

struct syntax_fault syntax_check_setup(const char *text);
struct syntax_fault syntax_check_rule(const char *text);

// The text's line comments, one to a line. The caller frees them.
char *syntax_comments(const char *text);
