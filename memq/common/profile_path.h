// The rules for putting a profile at a path, which the server and the commands share. Each function returns
// NULL, or the cause of a refusal. None follows a symbolic link at the path's end.
#pragma once

#include <stdbool.h>

// Whether the open file begins as a profile does.
bool is_profile(int fd);

// A profile may replace a profile, an empty file or a link, and nothing else.
const char *profile_path_objection(const char *path);

// Renames the finished profile `from` to `path`, if there is no objection. Removes the logs that SQLite kept
// for the old file, which it would play into the new one.
const char *profile_path_replace(const char *from, const char *path);
