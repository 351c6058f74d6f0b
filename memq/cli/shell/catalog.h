// What the shell says about the schema. A pattern is a name, with GLOB or LIKE wildcards; NULL is every
// public name.
#pragma once

#include "memq/client/target.h"

bool catalog_print_tables(struct target *target, const char *pattern, FILE *out, struct picoql_error *error);
bool catalog_print_schema(struct target *target, const char *pattern, FILE *out, struct picoql_error *error);

// The names of the tables and, unless `tables_only`, of the columns: those of the tables that `statement`
// mentions, if it mentions any.
bool catalog_names(struct target *target, const char *statement, bool tables_only,
                   struct picoql_result *names, struct picoql_error *error);

// The columns of temporary tables, such as the fields of instances: after FROM, of those that it mentions.
bool catalog_temporary_columns(struct target *target, const char *statement, struct picoql_result *names,
                               struct picoql_error *error);

// The types of a running program's globals and live blocks.
bool catalog_instance_types(struct target *target, struct picoql_result *names, struct picoql_error *error);
