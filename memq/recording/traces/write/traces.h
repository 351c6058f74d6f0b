// Keeps the latest traced writes.
#pragma once

#include "memq/recording/traces/traces.h"

// Adds `write`, of which this sets the id, the size and the values. `old` may be NULL.
void traces_add_write(struct traced_write write, const uint8_t *old, const uint8_t *new);

// The value of a trace of at most 8 bytes.
int64_t traces_integer(const struct trace *trace, const uint8_t *bytes);
