// The source files of a target. A profile can come from anyone and name any path, so a file is read only if
// it looks like source once symlinks are resolved: by its name, by being regular, small, and text.
#pragma once

#include "memq/client/target.h"

// A source map is a list of OLD=NEW folders, ending with NULL. The first that fits a path counts.
bool source_map_check(const char *const *map, struct picoql_error *error);

// The files that the debug info names, or only `path` if it is one of them; those with the most instructions
// first. Each row is a file's name and a binary with code from it, if one is known.
bool sources_list(struct target *target, const char *path, struct picoql_result *files,
                  struct picoql_error *error);

// {"text": ..., "stale": ...} for a row of that list, as a new reference. Fails with PICOQL_ERROR_BAD_FILE.
json_t *source_read(const struct target *target, const struct picoql_value *row, const char *const *map,
                    struct picoql_error *error);
