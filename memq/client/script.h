// A script is SQL under a header of comments: its purpose, then settings.
//
//     -- Sites with the most live bytes.
//     -- param limit=20: How many rows to show.
//     SELECT * FROM sites ORDER BY live_bytes DESC LIMIT :limit;
//
// A parameter's default sets its type. An empty default is NULL, and such a parameter takes a number or
// text. So does one that the SQL uses and the header does not declare, but that one must be given.
#pragma once

#include <stdio.h>

#include "memq/client/messages.h"
#include "picoql/session.h"
#include "sql/embedded.h"

enum { SCRIPT_MAX_PARAMS = 64 };

struct script {
    struct source source;
    char *purpose;  // Empty without a header.
    size_t param_count;
    struct picoql_param params[SCRIPT_MAX_PARAMS];
    char *defaults[SCRIPT_MAX_PARAMS];  // As written; NULL while a parameter lacks its value.
    char *docs[SCRIPT_MAX_PARAMS];      // NULL without one.
};

// Copies both strings. Deinitialise the script only if this succeeds.
bool script_parse(struct script *script, const char *name, const char *text, struct picoql_error *error);

// The same for one of the `canned` scripts, or else the file of that name.
bool script_load(struct script *script, const struct sql_file *canned, const char *name,
                 struct picoql_error *error);
void script_deinit(struct script *script);

// Takes NAME=VALUE words, which end with NULL and must outlast the script.
bool script_bind(struct script *script, char *const *assignments, struct picoql_error *error);

// The value of the header's line "-- NAME: VALUE", or NULL. The caller frees it.
char *script_setting(const struct script *script, const char *name);

// The parameter `limit`, if the script has one and it is at its default; else 0.
size_t script_default_limit(const struct script *script);

// Prints each canned script's name, purpose and parameters.
bool script_print_list(FILE *out, struct picoql_error *error);

// A copy of the next statement in `*rest`, for the caller to free, or NULL. `start`, if given, is set to
// where it was.
char *next_statement(const char **rest, const char **start);

// Runs statements that take no parameters, and drops their rows.
bool execute_each(struct picoql_session *session, const char *sql, struct picoql_error *error);

const struct sql_file *sql_file_find(const struct sql_file *files, const char *name);
