// What --collect=contexts keeps in the arena: the Counts of each context. Beside --collect=loops it keeps
// nothing, since that analysis counts them itself.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/recording/run/run.h"

enum { REGION_CONTEXT_COUNTS = FIRST_REGION_OF(contexts) };

#define CONTEXT_COUNTS                                                                                       \
    REGION(struct counts, REGION_CONTEXT_COUNTS)  // by id; the latest contexts may lack theirs
#define COUNTED_CONTEXTS REGION_LENGTH(struct counts, REGION_CONTEXT_COUNTS)

static inline bool contexts_are_counted_by_loops(void) { return analysis_is_on(ANALYSIS_loops); }
