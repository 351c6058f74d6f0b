// The call graph, recast for viewers that take a function's inclusive cost to be the sum of the calls to it.
// Here that sum is always its total_instructions, though the rows of `call_edges` overlap under recursion:
//
// - A call costs only what is not already within another call of its callee.
// - What was entered with no call is called by an added function, "(no caller)".
// - Where only the sum of several recursive calls is known, they cost nothing and go to an added function,
//   "(recursive calls of NAME)", which makes one call with that sum.
#pragma once

#include "picoql/value.h"

struct graph_function {
    char *name;
    const char *module, *file;  // Never NULL.
    int64_t line;
    size_t first_call, call_count;  // Those that it makes.
    bool is_called_from_other_file;
};

struct graph_call {
    size_t caller, callee;
    int64_t count, instructions;
};

struct call_graph {
    struct graph_function *functions;  // Those of the rows, in their order, and then the added ones.
    size_t function_count;
    struct graph_call *calls;
    size_t call_count;
};

// Borrows from the first two results of sql/export/callgrind.sql.
void call_graph_init(struct call_graph *graph, const struct picoql_result *functions,
                     const struct picoql_result *edges);
void call_graph_deinit(struct call_graph *graph);
