// Massif's format: snapshots of the heap in order of time. A detailed one has a tree of callers, innermost
// first, whose nodes are "nCHILDREN: BYTES FRAME", indented by their depth.
#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/export/stacks.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

enum { FRAMES, SITES, PROCESS, SNAPSHOTS };
enum { COMMAND, IS_NATIVE };
enum { TIME, TURN, HEAP_BYTES, KIND, SITE_POSITION, SITE_BYTES };

static const char COMMENT_MARK[] = "#";

// A site's bytes, and the callers that the tree has yet to show.
struct path {
    const size_t *frames;
    size_t depth;
    int64_t bytes;
};

// Neighbouring paths that start alike.
struct branch {
    struct path *paths;
    size_t count;
    int64_t bytes;
};

struct tree {
    FILE *out;
    const struct stack_frame *frames;
    double min_percent, min_bytes;
};

static int compare_paths(const void *left, const void *right) {
    const struct path *a = left, *b = right;
    for (size_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i]) return a->frames[i] < b->frames[i] ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static int largest_first(const void *left, const void *right) {
    const struct branch *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : compare_paths(a->paths, b->paths);
}

static size_t split(struct branch parent, size_t depth, struct branch *children) {
    size_t count = 0;
    for (struct path *path = parent.paths; path < parent.paths + parent.count; path++) {
        if (path->depth <= depth) continue;
        if (!count || children[count - 1].paths->frames[depth] != path->frames[depth])
            children[count++].paths = path;
        children[count - 1].count++;
        children[count - 1].bytes += path->bytes;
    }
    qsort(children, count, sizeof *children, largest_first);
    return count;
}

static void write_label(const struct tree *tree, struct branch branch, size_t depth) {
    char *label = depth ? frame_description(&tree->frames[branch.paths->frames[depth - 1]]) : NULL;
    write_printable(tree->out,
                    label ? label : "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.",
                    COMMENT_MARK);
    fputc('\n', tree->out);
    free(label);
}

static void write_branch(const struct tree *tree, struct branch branch, size_t depth) {
    struct branch *children = new_array(branch.count, sizeof *children);
    size_t count = split(branch, depth, children), shown = count;
    int64_t hidden_bytes = 0, unlisted_bytes = depth ? 0 : branch.bytes;
    for (size_t i = 0; !depth && i < count; i++) unlisted_bytes -= children[i].bytes;
    while (shown && (double)children[shown - 1].bytes < tree->min_bytes)
        hidden_bytes += children[--shown].bytes;

    size_t hidden = count - shown;
    fprintf(tree->out, "%*sn%zu: %" PRId64 " ", (int)depth, "", shown + (hidden > 0) + (unlisted_bytes > 0),
            branch.bytes);
    write_label(tree, branch, depth);
    for (size_t i = 0; i < shown; i++) write_branch(tree, children[i], depth + 1);
    if (unlisted_bytes > 0) fprintf(tree->out, " n0: %" PRId64 " (smaller sites)\n", unlisted_bytes);
    if (hidden)
        fprintf(tree->out, "%*sn0: %" PRId64 " in %zu %s below massif's threshold (%.2f%%)\n", (int)depth + 1,
                "", hidden_bytes, hidden, hidden == 1 ? "place," : "places, all", tree->min_percent);
    free(children);
}

// The rows from `first` up to `end` are one snapshot's.
static void write_tree(struct tree tree, const struct call_stacks *stacks, const struct picoql_result *rows,
                       size_t first, size_t end) {
    struct branch root = {.paths = new_array(end - first, sizeof *root.paths),
                          .bytes = integer_of(picoql_result_row(rows, first)[HEAP_BYTES])};
    for (size_t i = first; i < end; i++) {
        const struct picoql_value *row = picoql_result_row(rows, i);
        size_t position = integer_of(row[SITE_POSITION]);
        if (!integer_of(row[SITE_BYTES]) || position >= stacks->count) continue;
        const struct call_stack *stack = &stacks->items[position];
        root.paths[root.count++] = (struct path){stack->frames + stack->first_caller,
                                                 stack->depth - stack->first_caller, row[SITE_BYTES].integer};
    }
    qsort(root.paths, root.count, sizeof *root.paths, compare_paths);
    tree.min_bytes = (double)root.bytes * tree.min_percent / 100;
    write_branch(&tree, root, 0);
    free(root.paths);
}

static size_t end_of_snapshot(const struct picoql_result *rows, size_t first) {
    const struct picoql_value *head = picoql_result_row(rows, first);
    size_t end = first + 1;
    while (end < rows->row_count &&
           integer_of(picoql_result_row(rows, end)[TIME]) == integer_of(head[TIME]) &&
           picoql_result_row(rows, end)[TURN].integer == head[TURN].integer)
        end++;
    return end;
}

bool export_massif(struct export_job *job, FILE *out, struct picoql_error *error) {
    if (!export_gather(job, (const char *[]){export_sql("frames"), export_sql("massif"), NULL}, error))
        return false;
    struct call_stacks stacks;
    call_stacks_init(&stacks, job);
    fputs("desc: memq export\ncmd: ", out);
    write_printable(out, text_of(job->results[PROCESS].values[COMMAND]), COMMENT_MARK);
    // Massif knows no unit of real time below a millisecond.
    bool is_native = integer_of(job->results[PROCESS].values[IS_NATIVE]);
    fprintf(out, "\ntime_unit: %s\n", is_native ? "ms" : "i");
    const struct picoql_result *rows = &job->results[SNAPSHOTS];
    struct tree tree = {.out = out, .frames = stacks.frames, .min_percent = job->min_percent};
    for (size_t number = 0, first = 0, end; first < rows->row_count; number++, first = end) {
        const struct picoql_value *row = picoql_result_row(rows, first);
        end = end_of_snapshot(rows, first);
        fprintf(out,
                "#-----------\nsnapshot=%zu\n#-----------\ntime=%" PRId64 "\nmem_heap_B=%" PRId64
                "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=%s\n",
                number, integer_of(row[TIME]) / (is_native ? 1000000 : 1), integer_of(row[HEAP_BYTES]),
                row[KIND].bytes);
        if (strcmp(row[KIND].bytes, "empty") != 0) write_tree(tree, &stacks, rows, first, end);
    }
    call_stacks_deinit(&stacks);
    return true;
}
