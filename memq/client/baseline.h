// An earlier profile to compare with.
#pragma once

#include "picoql/session.h"

// Adds the schema `baseline` and the temporary view `site_matches`.
bool baseline_attach(struct picoql_session *session, const char *path, struct picoql_error *error);

// The query `name` of sql/session, made to read the profile in `schema`. The caller frees it.
char *query_for_schema(const char *schema, const char *name);

// Whether a statement failed for want of `site_matches`; or for want of that or a table of `baseline`.
bool misses_site_matches(const struct picoql_error *error);
bool misses_baseline(const struct picoql_error *error);
