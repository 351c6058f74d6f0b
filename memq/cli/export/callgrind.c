// The Callgrind format, version 1: for each function, its calls and then the costs of its lines. A name is
// given once, as "(NUMBER) NAME", and then by its number. The queries name their columns as the events.
#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/export/call_graph.h"
#include "memq/cli/export/counters.h"
#include "memq/cli/export/export.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

enum { FUNCTIONS, EDGES, HEADER, COSTS, MISSES, CACHE_HEADER };
enum { COST_FUNCTION, COST_FILE, COST_LINE, COST_EVENTS };

// Rows of costs, by function, and how far they have been written.
struct costs {
    const struct picoql_result *rows;
    size_t next;
    int first_event;
};

struct writer {
    FILE *out;
    json_t *modules, *files, *functions;
    const char *file;  // That of the next cost line.
    struct costs costs[2];
    int cost_count, event_count;
    int64_t *totals;
};

static void write_name(FILE *out, const char *key, json_t *numbers, const char *name) {
    bool is_new;
    fprintf(out, "%s=(%" PRId64 ")", key, number_of(numbers, name, &is_new));
    if (is_new) {
        fputc(' ', out);
        write_printable(out, name, "");
    }
    fputc('\n', out);
}

// callgrind_annotate shortens a path under its working directory in fl= but not in cfi=, and would split a
// function's callers between the two. So all the calls to a function have a cfi=, or none has.
static void write_call(struct writer *writer, const struct call_graph *graph, const struct graph_call *call) {
    const struct graph_function *callee = &graph->functions[call->callee];
    write_name(writer->out, "cob", writer->modules, callee->module);
    if (callee->is_called_from_other_file) write_name(writer->out, "cfi", writer->files, callee->file);
    write_name(writer->out, "cfn", writer->functions, callee->name);
    fprintf(writer->out, "calls=%" PRId64 " %" PRId64 "\n%" PRId64 " %" PRId64 "\n", call->count,
            callee->line, graph->functions[call->caller].line, call->instructions);
}

static void write_costs(struct writer *writer, struct costs *costs, int64_t function_id) {
    for (; costs->next < costs->rows->row_count; costs->next++) {
        const struct picoql_value *row = picoql_result_row(costs->rows, costs->next);
        if (integer_of(row[COST_FUNCTION]) > function_id) break;
        if (strcmp(writer->file, row[COST_FILE].bytes) != 0)
            write_name(writer->out, "fi", writer->files, writer->file = row[COST_FILE].bytes);
        fprintf(writer->out, "%" PRId64, integer_of(row[COST_LINE]));
        int event = 0;
        for (; event < costs->first_event; event++) fputs(" 0", writer->out);
        for (int column = COST_EVENTS; column < costs->rows->column_count; column++) {
            fprintf(writer->out, " %" PRId64, integer_of(row[column]));
            writer->totals[event++] += integer_of(row[column]);
        }
        fputc('\n', writer->out);
    }
}

static void write_functions(struct writer *writer, const struct export_job *job) {
    const struct picoql_result *rows = &job->results[FUNCTIONS];
    struct call_graph graph;
    call_graph_init(&graph, rows, &job->results[EDGES]);
    for (size_t i = 0; i < graph.function_count; i++) {
        const struct graph_function *function = &graph.functions[i];
        fputc('\n', writer->out);
        write_name(writer->out, "ob", writer->modules, function->module);
        write_name(writer->out, "fl", writer->files, writer->file = function->file);
        write_name(writer->out, "fn", writer->functions, function->name);
        for (size_t call = 0; call < function->call_count; call++)
            write_call(writer, &graph, &graph.calls[function->first_call + call]);
        for (int kind = 0; i < rows->row_count && kind < writer->cost_count; kind++)
            write_costs(writer, &writer->costs[kind], integer_of(*picoql_result_row(rows, i)));
    }
    call_graph_deinit(&graph);
}

static void add_events(struct writer *writer, const struct picoql_result *rows) {
    writer->costs[writer->cost_count++] = (struct costs){.rows = rows, .first_event = writer->event_count};
    for (int column = COST_EVENTS; column < rows->column_count; column++, writer->event_count++)
        fprintf(writer->out, " %s", rows->names[column]);
}

static void write_lines(FILE *out, const struct picoql_result *lines) {
    for (size_t i = 0; i < lines->row_count; i++) {
        if (!text_of(lines->values[i])) continue;
        write_printable(out, lines->values[i].bytes, "");
        fputc('\n', out);
    }
}

static void write_header(struct writer *writer, const struct export_job *job, bool has_misses) {
    write_lines(writer->out, &job->results[HEADER]);
    if (has_misses) write_lines(writer->out, &job->results[CACHE_HEADER]);
    fputs("events:", writer->out);
    add_events(writer, &job->results[COSTS]);
    if (has_misses) add_events(writer, &job->results[MISSES]);
    fputc('\n', writer->out);
}

bool export_callgrind(struct export_job *job, FILE *out, struct picoql_error *error) {
    bool has_misses;
    if (!export_has_table(job, "line_misses", &has_misses, error)) return false;
    const char *scripts[] = {export_sql("callgrind"), has_misses ? export_sql("callgrind_cache") : NULL,
                             NULL};
    if (!export_gather(job, scripts, error)) return false;

    struct writer writer = {
        .out = out,
        .modules = allocated(json_object()),
        .files = allocated(json_object()),
        .functions = allocated(json_object()),
    };
    write_header(&writer, job, has_misses);
    writer.totals = new_array(writer.event_count, sizeof *writer.totals);
    write_functions(&writer, job);
    fputs("\ntotals:", out);
    for (int i = 0; i < writer.event_count; i++) fprintf(out, " %" PRId64, writer.totals[i]);
    fputc('\n', out);
    free(writer.totals);
    json_decref(writer.modules);
    json_decref(writer.files);
    json_decref(writer.functions);
    return true;
}
