// Runs a program with the native recorder's library preloaded.
#pragma once

#include "picoql/error.h"

// Fails with the cause if `program` cannot be run, or the loader would not preload a library into it.
bool native_launch_check(const char *tool_dir, const char *program, struct picoql_error *error);

// `arguments` are the recorder's options, then the program's words, from `program` on. Returns only on
// failure.
void native_launch_exec(const char *tool_dir, char *const *arguments, char *const *program, int status_fd);
