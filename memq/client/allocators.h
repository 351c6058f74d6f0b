// Query-time --alloc-fn: moves each site's Place past the functions that match GLOB patterns.
// The lists of patterns end with NULL.
#pragma once

#include "picoql/session.h"

// Hides the session's views behind temporary ones that honour the patterns.
bool allocators_apply(struct picoql_session *session, const char *const *patterns,
                      struct picoql_error *error);

// Nothing can hide the views of an attached schema, so a baseline is copied and the copy is changed.
// The caller gives the copy to temporary_file_remove().
char *allocators_apply_to_copy(const char *profile, const char *const *patterns, struct picoql_error *error);
