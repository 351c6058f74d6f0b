// The options of a recorder: the core's, which recorder.c declares, and those that each analysis declares
// as NAME_options in its own options.c. A recorder hands over its arguments one by one, and any code can then
// ask for a value by the option's name.
#pragma once

#include "memq/options/option.h"

struct option_group {
    const char *summary;                // of the analysis, for --help; at most 75 characters
    const struct option_spec *options;  // optional
};

// The core's group, which has no name, and then each analysis's. Ends with a NULL group.
extern const struct named_option_group {
    const char *analysis;
    const struct option_group *group;
} recorder_option_groups[];

struct option_value {
    const char *text;  // NULL if it was not given and has no default
    int64_t number;    // as option_parse() reads it, or -1 without a text
    bool is_given;
    const struct option_spec *option;
    struct option_value *next;
};

// The option that "--NAME=VALUE" names, or NULL.
const struct option_spec *recorder_option_find(const char *argument);

// Takes an argument that recorder_option_find() knows. It and `storage` must last as long as the process.
// Returns what is wrong with it, as a sentence, or NULL.
const char *recorder_option_add(const char *argument, struct option_value *storage);

// The last value that was given, or else the default. This searches, so keep what a hot path needs.
// A name that nothing declares is a fault of memq's, and traps.
struct option_value recorder_option(const char *name);

// For an option that repeats: the value given after `previous`, or with NULL the first; NULL at the end.
const struct option_value *recorder_option_next(const char *name, const struct option_value *previous);
