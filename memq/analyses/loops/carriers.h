// Finds what the code of each loop hands from one iteration to the next, and what ends the loop.
#ifndef MEMQ_ANALYSES_LOOPS_CARRIERS_H
#define MEMQ_ANALYSES_LOOPS_CARRIERS_H

#include "memq/analyses/loops/graph.h"
#include "memq/analyses/loops/outline.h"

struct carriers {
    ARRAY(struct outline_carrier) found;  // `loop` is the index of the header
    ARRAY(struct outline_access) accesses;
};

// Also sets `ending` and `counted_exit` in the headers, and `reduction` and `is_scalar` in the instructions.
// Where it fails, a header's `ending` stays ENDING_UNREAD.
void carriers_find(struct carriers *carriers, struct graph *graph, struct vertex *entry);

#endif
