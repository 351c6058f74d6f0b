// The part of the program's environment that its server gets.
#pragma once

#include "memq/recording/arena/basics.h"

// Copies the variables, before the program can overwrite them. The arguments are the first process's values
// of LD_LIBRARY_PATH and MEMQ_RUNTIME_DIR, or empty.
void server_environment_init(const char *library_path, const char *runtime_dir);

// This process's LD_LIBRARY_PATH with every directory absolute, in new memory. It may be empty.
char *server_environment_library_path(void);

// Ends with NULL.
char **server_environment(void);

// Leaves LD_LIBRARY_PATH out from now on. False if there was none.
bool server_environment_drop_library_path(void);
