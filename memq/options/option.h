// An option is declared once, in a table. Its parsing and its lines in --help follow from the declaration,
// and the man page, the completion and the reference are made from --help. This folder uses neither libc nor
// Valgrind, so that every recorder and the `memq` command can share it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum option_kind { OPTION_IS_TEXT, OPTION_IS_NUMBER, OPTION_IS_HEX, OPTION_IS_WORD, OPTION_IS_SET };

struct option_spec {
    const char *name;  // without the dashes; NULL ends a table
    // The value's name, as in "BYTES", or NULL if it takes none. Bash completes FILE and PATH as files.
    // For a word or a set, the words instead, as in "no, summary, full".
    const char *value;
    const char *doc;
    const char *default_value;  // as a user would type it; optional
    enum option_kind kind;
    int64_t min, max;  // of a number
    // Optional: returns what is wrong with a text, as a sentence, or NULL. Without it, only "" is wrong.
    const char *(*check)(const char *text);
    char letter;          // a short form, for the `memq` command; optional
    bool repeats;         // every use counts, and not only the last
    bool needs_analysis;  // is refused while its analysis is off, since ignoring it would pass a check
    bool is_internal;     // memq passes it to itself, and --help leaves it out
};

// Each takes the name, the value and the doc, and then any other members by name.
// clang-format off
#define OPTION(...) {.name = __VA_ARGS__}
#define OPTION_NUMBER(...) {.kind = OPTION_IS_NUMBER, .name = __VA_ARGS__}
#define OPTION_HEX(...) {.kind = OPTION_IS_HEX, .name = __VA_ARGS__}
#define OPTION_WORD(...) {.kind = OPTION_IS_WORD, .name = __VA_ARGS__}  // one of the words
#define OPTION_SET(...) {.kind = OPTION_IS_SET, .name = __VA_ARGS__}    // some of them, or all, or none
#define OPTION_YES_NO(name, ...) OPTION_WORD(name, "no, yes", __VA_ARGS__)
#define OPTIONS(...) (const struct option_spec[]){__VA_ARGS__, {0}}
// clang-format on

#define FOR_EACH_OPTION(option, table)                                                                       \
    for (const struct option_spec *(option) = (table); (option) && (option)->name; (option)++)

// Text that is built without an allocator. What does not fit is dropped.
struct option_text {
    char bytes[1024];
    size_t length;
};

// Reads a value into `*number`: a word's position, or for a set a bit for each word. Returns what is wrong
// with the value, as a sentence that may lie in `buffer`, or NULL.
const char *option_parse(const struct option_spec *option, const char *text, int64_t *number,
                         struct option_text *buffer);

// What follows `prefix` in `text`, or NULL if it starts otherwise.
const char *option_skip(const char *text, const char *prefix);

// The option's lines in --help, in `buffer`. `margin` comes before its name.
const char *option_help(const struct option_spec *option, const char *margin, struct option_text *buffer);
