// Names the storage of a flow when it is a global variable.
#pragma once

#include "memq/analyses/flow/state.h"

// NULL if the storage is no variable.
const struct flow_global *storage_variable(uint32_t storage);

// The variable's name, or NULL.
const char *storage_symbol(uint32_t storage);
