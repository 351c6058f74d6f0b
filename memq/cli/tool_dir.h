// The directory that Valgrind is given as VALGRIND_LIB.
#pragma once

#include "picoql/error.h"

// Looks beside this program, so that a build tree and a moved prefix work. The caller frees the path.
char *tool_dir_find(struct picoql_error *error);
