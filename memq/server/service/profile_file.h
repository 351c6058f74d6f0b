// Saving profiles. Each save holds the program, and `options` may give `sync` and `progress`.
#pragma once

#include "memq/recording/arena/basics.h"
#include "picoql/save.h"

bool profile_file_is_discarded(const char *path);

// To an absolute path.
bool profile_file_save(const char *path, struct picoql_save_options options, struct picoql_error *error);

// Under the name that was claimed, or the next one. Returns the path in new memory. One thread at a time.
char *profile_file_save_own(struct picoql_save_options options, struct picoql_error *error);

// In a new private folder among the temporary files. Returns the path in new memory.
char *profile_file_save_aside(struct picoql_save_options options, struct picoql_error *error);

// In a file that has no name. Returns its descriptor, or -1.
int profile_file_save_unnamed(struct picoql_save_options options, struct picoql_error *error);
