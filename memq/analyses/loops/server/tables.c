// The tables behind `loops`, `dependences`, `patterns` and `context_flows`, and the loops in `contexts`.
//
//     SELECT function, line, iterations FROM loops WHERE verdict = 'parallel';
#include "memq/symbols/types/locals.h"
#include "memq/tables/base/analyses.h"

#include <sqlite3.h>

#include "memq/analyses/loops/forest.h"
#include "memq/analyses/loops/server/verdicts.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/contexts.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/names/names.h"

DEFINE_IS_OFF(loops)

struct loop_row {
    uint32_t id;
    struct loop loop;
    struct verdict verdict;
};

// The arena's loops, as if every open entry ended now.
struct tree {
    ARRAY(struct loop_row) loops;
    struct verdicts verdicts;
};

static const struct scope_stack *stack_at(uint64_t index) {
    return (const struct scope_stack *)map_entries(&LOOPS_STATE->stacks)[index].value;
}

static void end_loops(const struct snapshot *snapshot, struct tree *tree, const struct scope_stack *stack) {
    uint64_t clock = stack == LOOPS_STATE->stack ? snapshot->now : stack->suspended_at;
    for (const struct scope *scope = stack->scopes + stack->depth; scope > stack->scopes; scope--) {
        if (!scope->loop) continue;
        struct loop *loop = &tree->loops.items[scope->loop - 1].loop;
        loop_end_entry(loop, scope, clock);
        loop->is_interleaved |= scope_is_interleaved(scope, stack);
    }
}

// The few iterations that an unrolled loop leaves over may be independent although the whole loop's are not.
static void compare_versions(struct loop_row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (rows[i].verdict.grade < GRADE_EARLY_EXIT) continue;
        for (size_t j = i - min_u64(i, MAX_VERSION_DISTANCE); j < count && j <= i + MAX_VERSION_DISTANCE;
             j++) {
            struct verdict *verdict = &rows[j].verdict;
            if (verdict->grade == GRADE_NOT_REPEATED || verdict->grade > GRADE_REDUCTION ||
                !verdicts_are_versions(&rows[i].loop, &rows[j].loop))
                continue;
            verdict->grade = GRADE_REWRITTEN;
            sqlite3_free(verdict->clause);
            verdict->clause = NULL;
        }
    }
}

static bool build_tree(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    struct tree *tree = data;
    for (uint32_t id = 1; id < LOOP_COUNT; id++)
        if (!ARRAY_PUSH(&tree->loops, (struct loop_row){.id = id, .loop = LOOPS[id]})) return false;
    for (uint64_t i = 0; i < map_capacity(&LOOPS_STATE->stacks); i++)
        if (stack_at(i)) end_loops(snapshot, tree, stack_at(i));
    size_t entered = 0;
    for (size_t i = 0; i < tree->loops.count; i++)
        if (tree->loops.items[i].loop.trips.entries) tree->loops.items[entered++] = tree->loops.items[i];
    tree->loops.count = entered;
    if (!verdicts_begin(&tree->verdicts)) return false;
    for (struct loop_row *row = tree->loops.items; row < tree->loops.items + entered; row++)
        if (!verdicts_judge(&tree->verdicts, row->id, &row->loop, &row->verdict)) return false;
    compare_versions(tree->loops.items, entered);
    return true;
}

static void release_tree(void *data) {
    struct tree *tree = data;
    for (size_t i = 0; i < tree->loops.count; i++) sqlite3_free(tree->loops.items[i].verdict.clause);
    free(tree->loops.items);
    verdicts_free(&tree->verdicts);
}

static struct derived derived_tree = DERIVED(struct tree, build_tree, release_tree);
DERIVED_ROWS(list_loops, derived_tree, struct tree, loops)

DERIVED_ROWS(list_dependences, derived_tree, struct tree, verdicts.dependences)

static uint32_t loop_place(uint32_t loop) { return verdicts_place(LOOPS[loop].location); }

static uint32_t ref_place(uint32_t ref) {
    const struct access_site *access_site = &ACCESS_SITES[REF_INFO[ref].access_site];
    return costs_place_of(&BASIC_BLOCKS[access_site->bb], access_site->instruction);
}

static void end_contexts(struct context_row *rows, const struct scope_stack *stack) {
    int64_t bytes = 0;
    for (const struct scope *scope = stack->scopes + stack->depth; scope > stack->scopes; scope--) {
        bytes += scope->new_bytes;
        if (!scope->owns_node) continue;
        struct context_row *row = &rows[scope->node];
        row->iterations += scope_trips(scope);
        row->is_interleaved |= scope_is_interleaved(scope, stack);
        if (bytes > 0) row->working_set = max_u64(row->working_set, bytes);
    }
}

// As if every open entry ended now.
static void add_to_contexts(const struct snapshot *snapshot, struct context_row *rows) {
    (void)snapshot;
    for (struct context_row *row = rows; row < rows + CONTEXT_COUNT; row++) {
        struct node node = row->id < NODE_COUNT ? NODES[row->id] : (struct node){0};
        row->place = row->context.loop ? loop_place(row->context.loop) : 0;
        row->counts = node.counts;
        row->iterations = node.iterations;
        row->working_set = node.working_set;
        row->is_interleaved = node.is_interleaved;
        row->has_counts = row->has_working_set = true;
    }
    for (uint64_t i = 0; i < map_capacity(&LOOPS_STATE->stacks); i++)
        if (stack_at(i)) end_contexts(rows, stack_at(i));
    for (const struct data_ref *ref = REFS + 1; ref < REFS + REF_COUNT; ref++)
        if (ref->node != NO_NODE) ref_add_pending(ref, &rows[ref->node].counts);
}

COLUMN(loop_place_id, struct loop_row, picoql_integer(loop_place(row->id)))
COLUMN(loop_address, struct loop_row, picoql_integer(LOCATIONS[row->loop.location].address))
COLUMN(loop_total, struct loop_row, picoql_integer(inclusive_total(&row->loop.inclusive, snapshot->now)))
COLUMN(loop_carried, struct loop_row,
       integer_if(row->verdict.is_carried || !(LOOPS_STATE->notices & LOOPS_EXHAUSTED),
                  row->verdict.is_carried))
COLUMN(loop_grade, struct loop_row, picoql_integer(row->verdict.grade))
COLUMN(loop_clause, struct loop_row, picoql_text(row->verdict.clause))

static const struct picoql_table loops_table = {
    .name = "_loops",
    .array = list_loops,
    .unavailable = loops_is_off,
    .merge = ROWS_MATCHED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct loop_row, id, "Greater than its parent's.", .unique = true, MERGE_ID),
        PICOQL_INT_AS("parent_id", struct loop_row, loop.parent,
                      "The loop around it in the same machine function.", PICOQL_NULL_IF(0), MERGE_FIRST,
                      .references = "_loops"),
        PICOQL_INT_AS("function_id", struct loop_row, loop.function, "The machine function.", MERGE_KEY,
                      .references = "functions"),
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, loop_place_id, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_COMPUTED("address", PICOQL_INTEGER, loop_address,
                        "Of the jump that tests its counter, or else of its backward jump.", MERGE_KEY),
        PICOQL_INT_AS("depth", struct loop_row, loop.depth, "1 for the outermost in its machine function.",
                      MERGE_KEY),
        PICOQL_INT_AS("entries", struct loop_row, loop.trips.entries, "How often it was entered.", MERGE_SUM),
        PICOQL_INT_AS("iterations", struct loop_row, loop.trips.iterations, "Runs of its body.", MERGE_SUM),
        PICOQL_INT_AS("min_trips", struct loop_row, loop.trips.min, "The fewest iterations of one entry.",
                      MERGE_MIN),
        PICOQL_INT_AS("max_trips", struct loop_row, loop.trips.max, "The most.", MERGE_MAX),
        PICOQL_COMPUTED("total_instructions", PICOQL_INTEGER, loop_total,
                        "With inner loops and callees, recursion once.", MERGE_SUM),
        PICOQL_INT_AS(
            "span_instructions", struct loop_row, loop.span,
            "The part of that in each entry's longest iteration. Under recursion, only the outermost "
            "entry counts.",
            MERGE_SUM),
        PICOQL_COMPUTED(
            "carried", PICOQL_INTEGER, loop_carried,
            "1 if a value other than a counter passed between iterations, in memory or in a register.",
            MERGE_MAX),
        PICOQL_COMPUTED("grade", PICOQL_INTEGER, loop_grade, NULL, MERGE_WORST),
        PICOQL_COMPUTED("clause", PICOQL_TEXT, loop_clause,
                        "The OpenMP clauses that its verdict calls for, with ... for what has no name.",
                        MERGE_SAME)),
};

static uint32_t end_place(const struct dependence_row *row, uint32_t end) {
    return row->is_in_register ? verdicts_place(end) : ref_place(end);
}

static const char *const kind_names[] = {"raw", "war", "waw"};
COLUMN(dependence_kind, struct dependence_row, picoql_text(kind_names[row->dependence.kind]))
COLUMN(dependence_source, struct dependence_row, picoql_integer(end_place(row, row->dependence.source)))
COLUMN(dependence_sink, struct dependence_row, picoql_integer(end_place(row, row->dependence.sink)))
COLUMN(dependence_on_stack, struct dependence_row, picoql_integer(!row->dependence.is_off_stack))
COLUMN(dependence_via, struct dependence_row, picoql_text(row->is_in_register ? "register" : "memory"))
COLUMN(dependence_variable, struct dependence_row, picoql_text(row->variable))

static const struct picoql_table dependences_table = {
    .name = "_dependences",
    .array = list_dependences,
    .unavailable = loops_is_off,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("loop_id", struct dependence_row, dependence.loop,
                      "The innermost loop whose entry held both ends.", MERGE_KEY, .references = "_loops"),
        PICOQL_COMPUTED("kind", PICOQL_TEXT, dependence_kind,
                        "raw (read after write), war (write after read) or waw (write after write).",
                        MERGE_KEY),
        PICOQL_COMPUTED("source_place_id", PICOQL_INTEGER, dependence_source, NULL, MERGE_KEY,
                        .references = "_places"),
        PICOQL_COMPUTED("sink_place_id", PICOQL_INTEGER, dependence_sink, NULL, MERGE_KEY,
                        .references = "_places"),
        PICOQL_INT_AS("count", struct dependence_row, dependence.count,
                      "Accesses at the sink, once for each instruction at the source. In a register, the "
                      "iterations after each entry's first.",
                      MERGE_SHARED_SUM),
        PICOQL_INT_AS("min_distance", struct dependence_row, dependence.min_distance,
                      "In iterations; NULL from 1,048,576 up, or if unknown.", PICOQL_NULL_IF(MAX_DISTANCE),
                      MERGE_TRAIT),
        PICOQL_INT_AS("max_distance", struct dependence_row, dependence.max_distance, "Likewise.",
                      PICOQL_NULL_IF(MAX_DISTANCE), MERGE_TRAIT),
        PICOQL_COMPUTED("on_stack", PICOQL_INTEGER, dependence_on_stack,
                        "1 if it went only through the stack: a local variable or a spilled register.",
                        MERGE_TRAIT),
        PICOQL_COMPUTED("via", PICOQL_TEXT, dependence_via, "memory or register.", MERGE_TRAIT),
        PICOQL_COMPUTED("variable", PICOQL_TEXT, dependence_variable,
                        "The scalar or global that it went through, if that has a name.", MERGE_TRAIT)),
};

static bool list_flows(struct picoql_scan *scan, struct picoql_array *rows) {
    (void)scan;
    *rows = PICOQL_ARRAY(NODE_FLOWS + 1, NODE_FLOW_COUNT - 1);
    return true;
}

static const struct picoql_table flows_table = {
    .name = "context_flows",
    .doc = "One row per context and context that read what it wrote. Needs --collect=loops.",
    .array = list_flows,
    .unavailable = loops_is_off,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT_AS("producer_context_id", struct node_flow, producer,
                      "The innermost context of the last write; NULL if nothing had written the bytes.",
                      PICOQL_NULL_IF(0), MERGE_KEY, .references = "contexts"),
        PICOQL_INT_AS("consumer_context_id", struct node_flow, consumer, "That of the read.",
                      PICOQL_NULL_IF(0), MERGE_KEY, .references = "contexts"),
        PICOQL_INT(struct node_flow, bytes, "All that were read, again or not.", MERGE_SUM)),
};

struct pattern {
    const struct data_ref *ref;
    const struct ref_info *info;
    enum direction direction;
};

struct patterns {
    ARRAY(struct pattern) rows;
};

static bool build_patterns(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct patterns *patterns = data;
    for (uint32_t id = 1; id < REF_COUNT; id++)
        for (enum direction direction = READ; direction < DIRECTIONS; direction++)
            if (REF_INFO[id].loop && REFS[id].count && REFS[id].mode & 1 << direction &&
                !ARRAY_PUSH(&patterns->rows, (struct pattern){&REFS[id], &REF_INFO[id], direction}))
                return false;
    return true;
}

static void release_patterns(void *data) { free(((struct patterns *)data)->rows.items); }

static struct derived derived_patterns = DERIVED(struct patterns, build_patterns, release_patterns);
DERIVED_ROWS(list_patterns, derived_patterns, struct patterns, rows)

static const char *pattern_name(const struct stride *stride, uint32_t size) {
    if (stride->regularity != STRIDE_CONSTANT)
        return stride->regularity == STRIDE_VARIES ? "irregular" : NULL;
    if (!stride->bytes) return "fixed";
    return llabs(stride->bytes) == size ? "sequential" : "strided";
}

static struct picoql_value stride_value(const struct stride *stride) {
    return integer_if(stride->regularity == STRIDE_CONSTANT, stride->bytes);
}

COLUMN(pattern_place, struct pattern, picoql_integer(ref_place(row->ref - REFS)))
COLUMN(pattern_loop, struct pattern, picoql_integer(row->info->loop))
COLUMN(pattern_access, struct pattern, picoql_text(row->direction == READ ? "read" : "write"))
COLUMN(pattern_size, struct pattern, picoql_integer(row->ref->size))
COLUMN(pattern_count, struct pattern, picoql_integer(row->ref->count))
COLUMN(pattern_kind, struct pattern, picoql_text(pattern_name(&row->info->stride, row->ref->size)))
COLUMN(pattern_stride, struct pattern, stride_value(&row->info->stride))
COLUMN(pattern_outer_stride, struct pattern,
       row->info->stride.regularity == STRIDE_VARIES ? picoql_null() : stride_value(&row->info->outer_stride))

static const struct picoql_table patterns_table = {
    .name = "_patterns",
    .array = list_patterns,
    .unavailable = loops_is_off,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("place_id", PICOQL_INTEGER, pattern_place, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_COMPUTED("loop_id", PICOQL_INTEGER, pattern_loop, "The innermost loop around the instruction.",
                        MERGE_KEY, .references = "_loops"),
        PICOQL_COMPUTED("access", PICOQL_TEXT, pattern_access, "read or write.", MERGE_KEY),
        PICOQL_COMPUTED("size", PICOQL_INTEGER, pattern_size, "Of one access, in bytes.", MERGE_KEY),
        PICOQL_COMPUTED("count", PICOQL_INTEGER, pattern_count, "Accesses.", MERGE_SHARED_SUM),
        PICOQL_COMPUTED("pattern", PICOQL_TEXT, pattern_kind,
                        "fixed, sequential, strided or irregular; NULL if it never ran twice in one entry.",
                        MERGE_TRAIT),
        PICOQL_COMPUTED("stride", PICOQL_INTEGER, pattern_stride,
                        "Signed bytes between successive addresses in one entry, if that is constant.",
                        MERGE_TRAIT),
        PICOQL_COMPUTED("outer_stride", PICOQL_INTEGER, pattern_outer_stride,
                        "The same between the first addresses of successive entries, in the loop around it.",
                        MERGE_TRAIT)),
};

static void add_notices(struct notices *notices) {
    const struct loops_state *state = LOOPS_STATE;
    if (state->notices & LOOPS_FLOWS_FULL)
        notices_add(notices, "context_flows_capped",
                    "`context_flows` is full: it lacks some flows, or has them at the root of their tree. A "
                    "lower --max-contexts avoids that.");
    if (state->notices & LOOPS_DEPENDENCES_FULL)
        notices_add(notices, "dependences_capped",
                    "After %d pairs of instructions, `dependences` has only each loop's first of each kind.",
                    MAX_DEPENDENCES);
    if (state->notices & LOOPS_EXHAUSTED)
        notices_add(notices, "loops_capped",
                    "The run outgrew the shadow of --collect=loops: dependences, working sets and "
                    "`context_flows` cover only its first part.");
    if (state->unread_functions)
        notices_add(notices, "loops_unknown",
                    "Functions whose loops are not known, as their code is generated, unreadable or over "
                    "4 MiB, or first ran in a child of vfork: %u.",
                    state->unread_functions);
}

const struct analysis_tables loops_tables = {
    .on_binary = locals_enable,
    .tables = (const struct picoql_table *const[]){&loops_table, &dependences_table, &flows_table,
                                                   &patterns_table, NULL},
    .add_notices = add_notices,
    .add_to_contexts = add_to_contexts,
    .answer = forest_of_function,
};
