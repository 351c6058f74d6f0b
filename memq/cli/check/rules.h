// Files of rules. Each line `-- rule: NAME` heads one query, and what precedes the first is the file's setup.
//
// Nothing is dropped for being wrong. A fault stays with its rule, and a fault of the whole file with the
// setup, so that whoever goes through the rules comes across it.
#pragma once

#include "memq/client/script.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ERROR, VERDICT_SKIP, VERDICT_COUNT };

struct outcome {
    enum verdict verdict;
    const char *kind;  // Of an error, as --allow takes it; NULL for one that cannot be allowed.
    char *message;     // NULL for a pass.
    char *rows;        // The first violations, as a table or as annotations.
    int line;
};

struct rule {
    const char *file;
    char *name;  // NULL for the setup, which comes first in each file.
    int line;
    char *text;             // From that line up to the next rule.
    struct script *script;  // Has the parameters. NULL without SQL.
    struct outcome fault;   // What is wrong whatever the target; a pass if nothing is.
    struct outcome outcome;
};

struct rules {
    struct rule *items;
    size_t count;
};

// Takes names of ready rules, paths, and NAME=VALUE words. They end with NULL and must outlast the rules.
// Fails only without any file, or on a parameter that no rule has; deinitialise the rules even then.
bool rules_load(struct rules *rules, char *const *words, struct picoql_error *error);
void rules_deinit(struct rules *rules);

// The rule of that name in sql/rules, or NULL.
const struct sql_file *rules_find_ready(const char *name);

// The number of the line that `at`, which points into the rule's text, is on.
int rule_line_at(const struct rule *rule, const char *at);

// Replaces what `outcome` holds, and takes over the message.
void outcome_set(struct outcome *outcome, enum verdict verdict, const char *kind, int line, char *message);
