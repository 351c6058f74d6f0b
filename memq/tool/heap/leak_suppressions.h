// Applies the Memcheck:Leak entries of suppression files. Each site is matched once, when it first allocates,
// since the server judges leaks while the tool may be waiting.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// After the options.
void leak_suppressions_init(void);

// The form of the stack `id` that an entry matches, or NULL. `kind` is a position in LEAK_KIND_NAMES.
ExeContext *leak_suppressions_match(uint32_t id, int kind);
