// NAME.1, NAME.2 and so on: the profiles of processes that found NAME taken. Each carries a mark by which a
// later run can tell it from a file that the user copied, renamed or saved there.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { NUMBERED_PATH_MAX = PATH_MAX + sizeof ".4294967295" };

// Number 0 is the name itself.
void numbered_path(char path[NUMBERED_PATH_MAX], const char *name, unsigned number);

// Marks the finished profile `fd`, which is about to be renamed to `path`.
bool numbered_profile_mark(int fd, const char *path);

// Removes the marked profiles of `name` that were saved before `before_ns`, unless a run that has such a name
// is still going: any of them may be its children's. Returns false in that case.
bool numbered_profiles_remove(const char *name, uint64_t before_ns);
