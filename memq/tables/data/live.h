// What SQL can do only while the program is there: instances(), value_of(), bytes_at() and string_at().
// Their context is the snapshot.
#pragma once

#include "picoql/extension.h"

// Both end with {0}.
extern const struct picoql_function live_functions[];
extern const struct picoql_maker live_makers[];
