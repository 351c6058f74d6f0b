// Finds the values that each loop carries from one iteration to the next, and what ends the loop.
#pragma once

#include "memq/analyses/loops/code/cfg.h"
#include "memq/analyses/loops/forest.h"

struct carried_values {
    ARRAY(struct carried_value) found;  // `loop` is the index of the header
    ARRAY(struct carried_access) accesses;
};

// Also fills in the members of struct vertex that name this function. Where the analysis fails, a header's
// `ending` stays ENDING_UNREAD.
void carried_values_find(struct carried_values *carried_values, struct cfg *cfg, struct vertex *entry);
