// Folded stacks, for flame graphs: a line for each stack, outermost function first, and then its figure.
//
//     main;load;parse 4096
#include <stdlib.h>

#include "memq/cli/export/counters.h"
#include "memq/cli/export/stacks.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"

// A profile of format 1 has contexts only with its loops.
static bool gather_calls(struct export_job *job, struct picoql_error *error) {
    bool has_tree = true;
    if (!strcmp(job->metric, "instructions") && !export_has_table(job, "contexts", &has_tree, error))
        return false;
    bool has_lines = true;
    if (!has_tree && !export_has_table(job, "lines", &has_lines, error)) return false;
    has_tree |= !has_lines;  // A native run has neither, and `contexts` says so.
    if (!has_tree) say("each stack is one function, since this profile has no `contexts`");
    return export_gather(job, (const char *[]){export_sql(has_tree ? "contexts" : "folded_functions"), NULL},
                         error);
}

static bool gather_heap(struct export_job *job, struct picoql_error *error) {
    char *sql = strcmp(job->metric, "leaked_bytes") == 0
                    ? allocated(strdup(export_sql("folded_leaks")))
                    : new_text("SELECT k.frame_ids, s.%s FROM sites s JOIN _stacks k ON k.id = s.stack_id"
                               " WHERE s.kind = 'heap' ORDER BY s.id",
                               job->metric);
    bool gathered = export_gather(job, (const char *[]){export_sql("frames"), sql, NULL}, error);
    free(sql);
    return gathered;
}

// A number after a space at the end of a name would be read as a figure.
static char *frame_name(const char *function) {
    const char *space = strrchr(function, ' ');
    return printable_name(function, space && !space[1 + strspn(space + 1, "0123456789.")] ? "; " : ";");
}

static char *fold(const struct call_stack *stack, char *const *names) {
    size_t size = 0;
    for (size_t depth = stack->first_caller; depth < stack->depth; depth++)
        size += strlen(names[stack->frames[depth]]) + 1;
    char *line = new_array(size, 1), *end = line;
    for (size_t depth = stack->depth; depth-- > stack->first_caller;) {
        end = stpcpy(end, names[stack->frames[depth]]);
        if (depth > stack->first_caller) *end++ = ';';
    }
    return line;
}

// Stacks that differ only in their lines become one.
static json_t *add_up(const struct call_stacks *stacks, int figure) {
    char **names = new_array(stacks->frame_count, sizeof *names);
    for (size_t i = 0; i < stacks->frame_count; i++) names[i] = frame_name(stacks->frames[i].function);
    json_t *sums = allocated(json_object());
    for (const struct call_stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if (!integer_of(stack->figures[figure])) continue;
        char *line = fold(stack, names);
        json_t *sum = counter_of(sums, line);
        json_integer_set(sum, json_integer_value(sum) + integer_of(stack->figures[figure]));
        free(line);
    }
    for (size_t i = 0; i < stacks->frame_count; i++) free(names[i]);
    free(names);
    return sums;
}

bool export_folded(struct export_job *job, FILE *out, struct picoql_error *error) {
    if (!(job->follows_calls ? gather_calls : gather_heap)(job, error)) return false;
    const struct picoql_result *rows = &job->results[1];
    int column = rows->column_count - 1;
    while (column > 1 && strcmp(rows->names[column], job->metric) != 0) column--;
    bool is_unknown = column_has_null(rows, column), has_lines = true;
    if (is_unknown && !export_has_table(job, "lines", &has_lines, error)) return false;
    if (is_unknown)
        return picoql_fail(error, PICOQL_ERROR_UNAVAILABLE, "%s is not known in this profile%s", job->metric,
                           job->follows_calls ? "; run with --collect=contexts"
                           : has_lines        ? ""
                                              : "; it needs a run without --native");
    struct call_stacks stacks;
    call_stacks_init(&stacks, job);
    json_t *sums = add_up(&stacks, column - 1), *sum;
    const char *line;
    json_object_foreach(sums, line, sum) fprintf(out, "%s %lld\n", line, json_integer_value(sum));
    if (!json_object_size(sums)) say("there are no stacks, since %s is 0 everywhere", job->metric);
    json_decref(sums);
    call_stacks_deinit(&stacks);
    return true;
}
