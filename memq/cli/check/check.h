// Runs rules on one instant of a target, and tells how they did.
#pragma once

#include "memq/cli/check/annotations.h"

// Whether --allow takes that name.
bool check_is_kind(const char *name);

struct check {
    struct rules rules;
    const char *const *allowed;  // Ends with NULL.
    size_t most_rows;            // To keep of a rule's violations.
    enum annotation_form form;
    char *fatal_error;  // Lines that say why no rule was judged; NULL if they were.
    char *notes;        // Lines about the profiles that change no verdict, or NULL.
};

// Gives each rule its outcome.
void check_run(struct check *check, const char *target, const struct target_options *options);

// Makes each rule an error instead.
void check_abandon(struct check *check, const char *reason);

void check_deinit(struct check *check);

// A setup that went well is no result.
static inline bool check_is_result(const struct rule *rule) { return rule->name || rule->outcome.message; }

struct verdict_counts {
    size_t of[VERDICT_COUNT];
};

struct verdict_counts check_count_verdicts(const struct check *check);

// Results go to standard output, and errors to standard error.
void check_print(const struct check *check);

// A failure to write is left in the stream's error flag.
void check_write_junit(const struct check *check, FILE *out);
