// The name of this process's own profile. Nothing here reads the arena or calls SQLite, so the monitor uses
// it too.
#pragma once

#include <limits.h>
#include <stdint.h>

#include "picoql/error.h"

struct name_request {
    const char *name;  // absolute, or a bare name in the current folder; it must last
    uint64_t tree_started_ns;
    bool is_first;  // of its tree
};

// Takes the name, or that with .1, .2 and so on if another process of the tree or a running analysis has it.
// Fails if a profile could not be written there now, though a later process of the tree has its name all the
// same.
bool profile_name_claim(const struct name_request *request, struct picoql_error *error);

// Removes the numbered profiles of the run whose profile this one will replace. False if that run is still
// going.
bool profile_name_clear_earlier_run(void);

// Whether the name that was claimed has such a number.
bool profile_name_is_numbered(void);

// The absolute path, in new memory.
char *profile_name_path(void);

// Moves into the name's folder, and keeps to it whatever becomes of the path that led there.
bool profile_name_pin(void);

// Creates a hidden file beside the name, or returns -1.
int profile_name_create_draft(char draft[PATH_MAX], struct picoql_error *error);

// Renames the finished `draft` to the name. If a file that is no profile has come there, claims the next
// number.
bool profile_name_publish(const char *draft, struct picoql_error *error);

// The same two steps for any other absolute path.
int draft_create(const char *path, char draft[PATH_MAX], struct picoql_error *error);
bool draft_publish(const char *draft, const char *path, struct picoql_error *error);
