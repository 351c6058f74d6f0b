// Reads the target of a trace, and tells the tool where its bytes lie.
#pragma once

#include "memq/recording/link.h"
#include "memq/recording/traces/traces.h"
#include "picoql/error.h"

// Fills in a trace from its target, under names_lock. After a failure its kind says whether to try again.
bool trace_targets_resolve(struct trace *trace, struct picoql_error *error);

// LINK_TRACE.
void trace_targets_answer(const struct link_request *request);
