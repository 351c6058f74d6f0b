#include "memq/cli/export/call_graph.h"

#include "memq/cli/export/export.h"
#include "memq/client/memory.h"
#include "memq/common/array.h"

enum { ID, NAME, MODULE, FILE_PATH, LINE, CALLS, TOTAL };
enum { EDGE_CALLER, EDGE_CALLEE, EDGE_CALLS, EDGE_TOTAL };

static const int64_t UNKNOWN = -1;  // The cost of a call that is yet to be settled.

struct builder {
    struct call_graph *graph;
    size_t root;
    size_t *reached_by;  // By function: the last search that found it, plus one.
    size_t *pending;
};

static size_t add_function(struct call_graph *graph, struct graph_function function) {
    graph->functions[graph->function_count] = function;
    return graph->function_count++;
}

static size_t add_placeholder(struct call_graph *graph, char *name) {
    return add_function(graph, (struct graph_function){.name = name, .module = "???", .file = "???"});
}

static int by_caller(const void *left, const void *right) {
    const struct graph_call *a = left, *b = right;
    return a->caller != b->caller ? compare_numbers(a->caller, b->caller)
                                  : compare_numbers(a->callee, b->callee);
}

static int by_callee(const void *left, const void *right) {
    return compare_numbers(((const struct graph_call *)left)->callee,
                           ((const struct graph_call *)right)->callee);
}

static void index_calls(struct call_graph *graph) {
    array_sort(graph->calls, graph->call_count, sizeof *graph->calls, by_caller);
    for (size_t i = 0; i < graph->function_count; i++) graph->functions[i].call_count = 0;
    for (size_t i = 0; i < graph->call_count; i++) {
        struct graph_function *caller = &graph->functions[graph->calls[i].caller];
        if (!caller->call_count++) caller->first_call = i;
    }
}

static void mark_reachable(const struct builder *builder, size_t start) {
    const struct call_graph *graph = builder->graph;
    size_t count = 0;
    builder->pending[count++] = start;
    builder->reached_by[start] = start + 1;
    while (count) {
        const struct graph_function *function = &graph->functions[builder->pending[--count]];
        for (size_t i = 0; i < function->call_count; i++) {
            size_t callee = graph->calls[function->first_call + i].callee;
            if (builder->reached_by[callee] != start + 1) builder->pending[count++] = callee;
            builder->reached_by[callee] = start + 1;
        }
    }
}

static int64_t known_cost(const struct graph_call *calls, size_t count) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += calls[i].instructions == UNKNOWN ? 0 : calls[i].instructions;
    return sum;
}

// Only a caller that the callee can reach can have called it while it was already running.
static void forget_overlapping_costs(const struct builder *builder, size_t callee, struct graph_call *calls,
                                     size_t count) {
    mark_reachable(builder, callee);
    for (size_t i = 0; i < count; i++)
        if (calls[i].caller != callee && builder->reached_by[calls[i].caller] == callee + 1)
            calls[i].instructions = UNKNOWN;
}

// Gives `rest` to the calls of unknown cost. Returns the new count; there is room for one more.
static size_t assign_unknown_costs(struct call_graph *graph, struct graph_call *calls, size_t count,
                                   int64_t rest) {
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) unknown += calls[i].instructions == UNKNOWN;
    bool is_shared = unknown > 1 && rest > 0;
    struct graph_call sum = {.callee = calls->callee, .instructions = rest};
    if (is_shared)
        sum.caller =
            add_placeholder(graph, new_text("(recursive calls of %s)", graph->functions[sum.callee].name));
    for (struct graph_call *call = calls; call < calls + count; call++) {
        if (call->instructions != UNKNOWN) continue;
        call->instructions = is_shared ? 0 : rest;
        if (is_shared) call->callee = sum.caller;
        sum.count += call->count;
    }
    if (is_shared) calls[count++] = sum;
    return count;
}

// Makes the costs of the calls to one function add up to its total. Returns their new count; there is room
// for two more.
static size_t balance_calls(const struct builder *builder, size_t callee, const struct picoql_value *row,
                            struct graph_call *calls, size_t count) {
    int64_t total = integer_of(row[TOTAL]), uncalled = integer_of(row[CALLS]);
    for (size_t i = 0; i < count; i++) {
        uncalled -= calls[i].count;
        if (calls[i].caller == callee) calls[i].instructions = 0;
    }
    int64_t known = known_cost(calls, count);
    if (known > total) forget_overlapping_costs(builder, callee, calls, count);
    if (uncalled > 0 || known < total)
        calls[count++] = (struct graph_call){builder->root, callee, uncalled > 0 ? uncalled : 1, UNKNOWN};
    int64_t rest = total - known_cost(calls, count);
    return assign_unknown_costs(builder->graph, calls, count, rest > 0 ? rest : 0);
}

static void read_rows(struct call_graph *graph, const struct picoql_result *functions,
                      const struct picoql_result *edges) {
    for (size_t i = 0; i < functions->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(functions, i);
        add_function(graph, (struct graph_function){.name = allocated(strdup(row[NAME].bytes)),
                                                    .module = row[MODULE].bytes,
                                                    .file = row[FILE_PATH].bytes,
                                                    .line = integer_of(row[LINE])});
    }
    for (size_t i = 0; i < edges->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(edges, i);
        graph->calls[graph->call_count++] =
            (struct graph_call){find_row(functions, integer_of(row[EDGE_CALLER])),
                                find_row(functions, integer_of(row[EDGE_CALLEE])),
                                integer_of(row[EDGE_CALLS]), integer_of(row[EDGE_TOTAL])};
    }
}

// The searches follow the edges as they were, so the balanced ones are gathered apart.
static void balance_all_calls(struct call_graph *graph, const struct picoql_result *functions) {
    struct builder builder = {
        .graph = graph,
        .root = add_placeholder(graph, new_text("(no caller)")),
        .reached_by = new_array(graph->function_count + 1, sizeof(size_t)),
        .pending = new_array(graph->function_count + 1, sizeof(size_t)),
    };
    index_calls(graph);
    struct graph_call *incoming = new_array(graph->call_count, sizeof *incoming);
    memcpy(incoming, graph->calls, graph->call_count * sizeof *incoming);
    array_sort(incoming, graph->call_count, sizeof *incoming, by_callee);

    struct graph_call *calls = new_array(graph->call_count + 2 * functions->row_count, sizeof *calls);
    size_t done = 0, next = 0;
    for (size_t callee = 0; callee < functions->row_count; callee++) {
        size_t count = 0;
        while (next < graph->call_count && incoming[next].callee == callee)
            calls[done + count++] = incoming[next++];
        done += balance_calls(&builder, callee, picoql_result_row(functions, callee), calls + done, count);
    }
    free(graph->calls);
    graph->calls = calls;
    graph->call_count = done;
    free(incoming);
    free(builder.reached_by);
    free(builder.pending);
}

void call_graph_init(struct call_graph *graph, const struct picoql_result *functions,
                     const struct picoql_result *edges) {
    *graph = (struct call_graph){
        .functions = new_array(2 * functions->row_count + 1, sizeof *graph->functions),
        .calls = new_array(edges->row_count, sizeof *graph->calls),
    };
    read_rows(graph, functions, edges);
    balance_all_calls(graph, functions);
    index_calls(graph);
    for (const struct graph_call *call = graph->calls; call < graph->calls + graph->call_count; call++) {
        struct graph_function *callee = &graph->functions[call->callee];
        callee->is_called_from_other_file |= strcmp(callee->file, graph->functions[call->caller].file) != 0;
    }
}

void call_graph_deinit(struct call_graph *graph) {
    for (size_t i = 0; i < graph->function_count; i++) free(graph->functions[i].name);
    free(graph->functions);
    free(graph->calls);
}
