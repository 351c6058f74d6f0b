// `contexts`: the calling-context tree.
//
//     SELECT p.function, c.entries FROM contexts c JOIN contexts p ON p.id = c.parent_id
//     WHERE c.function = 'memcpy';
#include "memq/tables/code/contexts.h"

#include "memq/recording/calls/calls.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/overflow.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

struct context *contexts_copy(const struct snapshot *snapshot) {
    uint32_t count = CONTEXT_COUNT, running = CALLS->running && CALLS->top ? CALLS->top->context : 0;
    struct context *copy = malloc(count * sizeof *copy);
    if (!copy) return NULL;
    for (uint32_t id = 0; id < count; id++) copy[id] = CONTEXTS[id];
    if (running < count) copy[running].instructions += snapshot->now - CALLS->charged_at;
    for (const struct edge *edge = EDGES; edge < EDGES + EDGE_COUNT; edge++)
        recent_calls_add(&edge->recent, &copy[recent_caller(&edge->recent)], &copy[edge->recent.context]);
    return copy;
}

static bool is_allocator(uint32_t function) {
    const struct binary_info *info = binaries_info(FUNCTIONS[function].module);
    return FUNCTIONS[function].allocator.id || (info && info->is_vgpreload);
}

// Children come after their parents, so each row is whole by the time that it is added to its own.
static void add_to_parent(struct context_row *row, struct context_row *parent) {
    struct context *own = &row->context;
    if (context_is_omitted(own)) {
        parent->omitted.instructions = own->instructions;
        parent->omitted.allocs = own->allocs;
        parent->omitted.allocated_bytes = own->allocated_bytes;
        parent->omitted.counts = row->counts;
    } else if ((int64_t)own->instructions < 0) {
        // A fault sets the clock back to the start of its block, which a loop may have been charged for.
        parent->context.instructions += own->instructions;
        own->instructions = 0;
    }
    if (own->allocs && own->function && is_allocator(own->function)) {
        parent->context.allocs += own->allocs;
        parent->context.allocated_bytes += own->allocated_bytes;
        own->allocs = own->allocated_bytes = 0;
    }
    parent->total_instructions += row->total_instructions + own->instructions;
}

static bool build_tree(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    struct context_tree *tree = data;
    uint32_t count = CONTEXT_COUNT;
    struct context *contexts = ARRAY_EXTEND(&tree->rows, count) ? contexts_copy(snapshot) : NULL;
    if (!contexts) return false;
    struct context_row *rows = tree->rows.items;
    for (uint32_t id = 0; id < count; id++)
        rows[id] = (struct context_row){.id = id, .context = contexts[id]};
    free(contexts);
    for (enum analysis id = 0; listed_analyses[id].name; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->add_to_contexts)
            listed_analyses[id].part->add_to_contexts(snapshot, rows);
    for (struct context_row *row = rows + count; --row > rows;) {
        struct context_row *parent = &rows[row->context.parent];
        if (parent->context.function)
            add_to_parent(row, parent);
        else
            row->context.parent = 0;
        row->total_instructions += row->context.instructions;
    }
    return overflow_add(tree, snapshot);
}

static struct derived derived_tree = DERIVED(struct context_tree, build_tree, free_first_member);
DERIVED_ROWS(list_contexts, derived_tree, struct context_tree, rows)

static bool is_overflow(const struct context_row *row) { return row->id >= OVERFLOW_ROOT; }

// A thread's root has a row only for code that ran with no frame open.
ROW_TEST(is_hidden, struct context_row,
         !row->id || context_is_omitted(&row->context) ||
             (!row->context.function && !row->context.instructions && !row->context.allocs &&
              !is_overflow(row)))

static struct place place_of(const struct context_row *row) {
    if (row->place) return names.places.items[row->place];
    if (!row->context.function) return (struct place){is_overflow(row) ? "(other calls)" : "???", NULL, 0};
    const struct binary_function *source = &names.functions.items[row->context.function].source;
    return (struct place){source->name, source->file, source->line};
}

COLUMN(context_kind, struct context_row,
       picoql_text(row->context.loop          ? "loop"
                   : row->id == OVERFLOW_ROOT ? "overflow"
                                              : "function"))
COLUMN(context_total, struct context_row, integer_if(!is_overflow(row), row->total_instructions))
COLUMN(context_function, struct context_row, picoql_text(place_of(row).function))
COLUMN(context_file, struct context_row, picoql_text(place_of(row).file))
COLUMN(context_line, struct context_row, integer_if(place_of(row).line, place_of(row).line))
COLUMN(context_iterations, struct context_row, integer_if(row->context.loop, row->iterations))
COLUMN(context_reads, struct context_row, integer_if(row->has_counts, row->counts.accesses[READ]))
COLUMN(context_writes, struct context_row, integer_if(row->has_counts, row->counts.accesses[WRITE]))
COLUMN(context_read_bytes, struct context_row, integer_if(row->has_counts, row->counts.bytes[READ]))
COLUMN(context_written_bytes, struct context_row, integer_if(row->has_counts, row->counts.bytes[WRITE]))
COLUMN(omitted_reads, struct context_row, integer_if(row->has_counts, row->omitted.counts.accesses[READ]))
COLUMN(omitted_writes, struct context_row, integer_if(row->has_counts, row->omitted.counts.accesses[WRITE]))
COLUMN(omitted_read_bytes, struct context_row, integer_if(row->has_counts, row->omitted.counts.bytes[READ]))
COLUMN(omitted_written_bytes, struct context_row,
       integer_if(row->has_counts, row->omitted.counts.bytes[WRITE]))
COLUMN(context_working_set, struct context_row, integer_if(row->has_working_set, row->working_set))
COLUMN(context_is_exact, struct context_row, integer_if(row->has_working_set, !row->is_interleaved))

#define NEEDS_COUNTS " NULL without --collect=contexts or loops."

const struct picoql_table contexts_table = {
    .name = "contexts",
    .unavailable = needs_valgrind,
    .doc = "One row per function and chain of its callers, in each thread; with --collect=loops, per loop "
           "too. A recursive call is counted at the row of the call that is still open. The calls that "
           "--max-contexts left no room for have one row per function, under the row of the kind `overflow`.",
    .array = list_contexts,
    .skip = is_hidden,
    .typical_rows = 10000,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct context_row, id, "Greater than its parent's.", .unique = true,
                   .pushdown = PICOQL_SORTED, MERGE_ID),
        PICOQL_INT_AS("parent_id", struct context_row, context.parent,
                      "NULL for the first function of a thread, coroutine or signal handler.",
                      PICOQL_NULL_IF(0), MERGE_COPY, .references = "contexts"),
        PICOQL_INT_AS("thread_id", struct context_row, context.thread,
                      "The thread. NULL in the overflow, if that is of several.", PICOQL_NULL_IF(0),
                      MERGE_COPY, .references = "threads"),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, context_kind, "function, loop or overflow.", MERGE_COPY),
        PICOQL_INT_AS("function_id", struct context_row, context.function,
                      "The machine function; NULL for code that ran outside any call.", PICOQL_NULL_IF(0),
                      MERGE_COPY, .references = "functions"),
        PICOQL_COMPUTED("function", PICOQL_TEXT, context_function,
                        "Its name; for a loop, the innermost inlined function's.", MERGE_COPY),
        PICOQL_COMPUTED("file", PICOQL_TEXT, context_file, "The source file.", MERGE_COPY),
        PICOQL_COMPUTED("line", PICOQL_INTEGER, context_line,
                        "Of the function's declaration, or as in `loops`.", MERGE_COPY),
        PICOQL_INT_AS("loop_id", struct context_row, context.loop, "NULL for a function.", PICOQL_NULL_IF(0),
                      MERGE_COPY, .references = "_loops"),
        PICOQL_INT_AS("entries", struct context_row, context.entries, "Calls, or entries of the loop.",
                      MERGE_SUM),
        PICOQL_COMPUTED("iterations", PICOQL_INTEGER, context_iterations,
                        "Runs of the loop's body; NULL for a function.", MERGE_SUM),
        PICOQL_INT_AS("instructions", struct context_row, context.instructions,
                      "Its own, as its Counts and allocations are: without those of its descendants.",
                      MERGE_SUM),
        PICOQL_COMPUTED("total_instructions", PICOQL_INTEGER, context_total,
                        "With its descendants' and its omitted ones. NULL in the overflow, whose work the "
                        "callers' totals have already.",
                        MERGE_SUM),
        PICOQL_COMPUTED("reads", PICOQL_INTEGER, context_reads, READS_DOC NEEDS_COUNTS, MERGE_SUM),
        PICOQL_COMPUTED("writes", PICOQL_INTEGER, context_writes, WRITES_DOC " Likewise.", MERGE_SUM),
        PICOQL_COMPUTED("read_bytes", PICOQL_INTEGER, context_read_bytes, READ_BYTES_DOC " Likewise.",
                        MERGE_SUM),
        PICOQL_COMPUTED("written_bytes", PICOQL_INTEGER, context_written_bytes,
                        WRITTEN_BYTES_DOC " Likewise.", MERGE_SUM),
        PICOQL_COMPUTED("working_set_bytes", PICOQL_INTEGER, context_working_set,
                        "The most distinct bytes that one entry touched, descendants included. NULL without "
                        "--collect=loops.",
                        MERGE_COPY),
        PICOQL_COMPUTED(
            "working_set_exact", PICOQL_INTEGER, context_is_exact,
            "0 if it may be too high, as another thread used the same bytes meanwhile, or too low, "
            "as a coroutine or signal handler ran.",
            MERGE_COPY),
        PICOQL_INT_AS("allocs", struct context_row, context.allocs,
                      "Heap blocks that it asked for. A call of the allocator counts for the caller.",
                      MERGE_SUM),
        PICOQL_INT_AS("allocated_bytes", struct context_row, context.allocated_bytes, "Their sizes.",
                      MERGE_SUM),
        PICOQL_INT_AS(
            "omitted_instructions", struct context_row, omitted.instructions,
            "Of the calls from here that have no row under it. The overflow has that work by function.",
            MERGE_SUM),
        PICOQL_INT_AS("omitted_allocs", struct context_row, omitted.allocs, "Likewise.", MERGE_SUM),
        PICOQL_INT_AS("omitted_allocated_bytes", struct context_row, omitted.allocated_bytes, "Likewise.",
                      MERGE_SUM),
        PICOQL_COMPUTED("omitted_reads", PICOQL_INTEGER, omitted_reads, "Likewise; NULL where `reads` is.",
                        MERGE_SUM),
        PICOQL_COMPUTED("omitted_writes", PICOQL_INTEGER, omitted_writes, "Likewise; NULL where `writes` is.",
                        MERGE_SUM),
        PICOQL_COMPUTED("omitted_read_bytes", PICOQL_INTEGER, omitted_read_bytes,
                        "Likewise; NULL where `read_bytes` is.", MERGE_SUM),
        PICOQL_COMPUTED("omitted_written_bytes", PICOQL_INTEGER, omitted_written_bytes,
                        "Likewise; NULL where `written_bytes` is.", MERGE_SUM)),
};

void contexts_add_notices(struct notices *notices) {
    uint64_t all = 0, omitted = 0;
    bool is_capped = false;
    for (const struct context *context = CONTEXTS; context < CONTEXTS + CONTEXT_COUNT; context++) {
        all += context->instructions;
        if (context_is_omitted(context)) omitted += context->instructions, is_capped = true;
    }
    if (is_capped)
        notices_add(notices, "contexts_capped",
                    "To stay within --max-contexts=%u, `contexts` has no row for some loops or chains of "
                    "callers. Such calls ran %.1f%% of the instructions, and are listed by function under "
                    "`(other calls)`. Other tables are complete.",
                    CALLS->context_limit, 100.0 * omitted / max_u64(all, 1));
}
