// Finds a global or static variable by name. The caller has binaries_lock.
#pragma once

#include "memq/symbols/types/values.h"
#include "picoql/error.h"

// The name may have its namespaces, its function or its file in front: `app::count`, `main.c::count`.
// The error's kind is PICOQL_ERROR_UNAVAILABLE when no module that is loaded has it.
bool global_find(const char *name, uint64_t *address, struct data_part *part, struct picoql_error *error);
