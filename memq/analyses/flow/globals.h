// The names of the global variables that are carriers.
#ifndef MEMQ_ANALYSES_FLOW_GLOBALS_H
#define MEMQ_ANALYSES_FLOW_GLOBALS_H

#include "memq/analyses/flow/state.h"

// NULL if the carrier is no variable.
const struct flow_global *carrier_variable(uint32_t carrier);

// NULL if it has none.
const char *carrier_symbol(uint32_t carrier);

#endif
