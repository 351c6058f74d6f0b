// `functions` and `call_edges`: the call graph, with each function's own costs and its total.
//
//     SELECT name, total_instructions FROM functions ORDER BY 2 DESC LIMIT 10;
#include "memq/recording/calls/calls.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/names/names.h"

static bool list_functions(struct picoql_scan *scan, struct picoql_array *rows) {
    const struct costs *costs = costs_get(scan->context);
    if (costs) *rows = PICOQL_ARRAY(costs->functions.items, costs->functions.count);
    return costs || picoql_scan_fail(scan, OUT_OF_MEMORY);
}

ROW_TEST(never_ran, struct function_cost,
         run_is_native() ? !row->id
                         : !row->instructions && !row->calls && !row->counts.accesses[READ] &&
                               !row->counts.accesses[WRITE])

#define NAME(row) (names.functions.items[(row)->id])
#define IF_NATIVE(row, value) integer_if(FUNCTIONS[(row)->id].kind != FUNCTION_INTERPRETED, value)
#define COUNT(row, value) unless_native(IF_NATIVE(row, value))

// Code that is entered with no call, such as a landing pad split off its function, has no time on the stack.
static uint64_t total_instructions(const struct snapshot *snapshot, const struct function_cost *cost) {
    uint64_t total = inclusive_total(&FUNCTIONS[cost->id].inclusive, snapshot->now) + cost->leaf_instructions;
    return min_u64(max_u64(total, cost->instructions), snapshot->now);
}

COLUMN(function_name, struct function_cost, picoql_text(NAME(row).source.name))
COLUMN(function_signature, struct function_cost, picoql_text(NAME(row).source.signature))
COLUMN(function_module, struct function_cost, picoql_text(NAME(row).module))
COLUMN(function_address, struct function_cost, IF_NATIVE(row, FUNCTIONS[row->id].address))
COLUMN(function_reads, struct function_cost, COUNT(row, row->counts.accesses[READ]))
COLUMN(function_writes, struct function_cost, COUNT(row, row->counts.accesses[WRITE]))
COLUMN(function_read_bytes, struct function_cost, COUNT(row, row->counts.bytes[READ]))
COLUMN(function_written_bytes, struct function_cost, COUNT(row, row->counts.bytes[WRITE]))
COLUMN(function_file, struct function_cost, picoql_text(NAME(row).source.file))
COLUMN(function_line, struct function_cost, integer_if(NAME(row).source.line, NAME(row).source.line))
COLUMN(function_total, struct function_cost, unless_native(picoql_integer(total_instructions(snapshot, row))))
COLUMN(function_calls, struct function_cost, unless_native(picoql_integer(row->calls)))
COLUMN(function_instructions, struct function_cost, unless_native(picoql_integer(row->instructions)))

const struct picoql_table functions_table = {
    .name = "functions",
    .doc =
        "One row per machine function that ran. Instructions and Counts are its own. Python's functions have "
        "rows too, with the instructions that the interpreter's loop ran for them, and with no Counts. A "
        "native run has only the functions on its stacks, without figures.",
    .array = list_functions,
    .skip = never_ran,
    .typical_rows = 2000,
    .merge = ROWS_MATCHED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct function_cost, id, "The function's id.", .unique = true, .pushdown = PICOQL_SORTED,
                   MERGE_ID),
        PICOQL_COMPUTED("name", PICOQL_TEXT, function_name,
                        "Demangled, with no parameters; module+0xoffset without a symbol.", MERGE_KEY),
        PICOQL_COMPUTED("signature", PICOQL_TEXT, function_signature, "The name with its parameters.",
                        MERGE_KEY),
        PICOQL_COMPUTED("module", PICOQL_TEXT, function_module,
                        "The path of its binary; NULL for generated code.", MERGE_KEY),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, function_address, "Its entry.", MERGE_SAME),
        PICOQL_COMPUTED("file", PICOQL_TEXT, function_file, "The source file that declares it.", MERGE_KEY),
        PICOQL_COMPUTED("line", PICOQL_INTEGER, function_line, "The line that declares it.", MERGE_KEY),
        PICOQL_COMPUTED("calls", PICOQL_INTEGER, function_calls,
                        "Calls to it, tail jumps and open calls included.", MERGE_SUM),
        PICOQL_COMPUTED("instructions", PICOQL_INTEGER, function_instructions, "Instructions executed.",
                        MERGE_SUM),
        COMPUTED_COUNTS_COLUMNS(function),
        PICOQL_COMPUTED("total_instructions", PICOQL_INTEGER, function_total,
                        "Instructions with those of its callees; recursion counts once.", MERGE_SUM)),
};

ROWS(edges, EDGES, EDGE_COUNT)
ROW_TEST(has_no_caller, struct edge, !row->caller || !edge_calls(row))
COLUMN(edge_call_count, struct edge, picoql_integer(edge_calls(row)))
COLUMN(edge_callee_id, struct edge, picoql_integer(row->callee - FUNCTIONS))
COLUMN(edge_total, struct edge, picoql_integer(min_u64(edge_instructions(row, snapshot->now), snapshot->now)))

const struct picoql_table call_edges_table = {
    .name = "_call_edges",
    .unavailable = needs_valgrind,
    .array = list_edges,
    .skip = has_no_caller,
    .typical_rows = 5000,
    .merge = ROWS_SUMMED,
    .columns =
        PICOQL_COLUMNS(PICOQL_INT_AS("caller_id", struct edge, caller, "The function that calls.", MERGE_KEY,
                                     .references = "functions"),
                       PICOQL_COMPUTED("callee_id", PICOQL_INTEGER, edge_callee_id,
                                       "The function that is called.", MERGE_KEY, .references = "functions"),
                       PICOQL_COMPUTED("calls", PICOQL_INTEGER, edge_call_count,
                                       "Calls, tail jumps and open calls included.", MERGE_SUM),
                       PICOQL_COMPUTED("total_instructions", PICOQL_INTEGER, edge_total,
                                       "Instructions within these calls; recursion counts once.", MERGE_SUM)),
};
