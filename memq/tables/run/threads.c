// `threads` and `thread_allocators`.
//
//     SELECT id, name, instructions, peak_stack_bytes FROM threads;
#include "memq/recording/run/threads.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/code/code.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/names/thread_stacks.h"

static bool thread_counts(const struct snapshot *snapshot, const struct thread *thread,
                          struct counts *counts) {
    return costs_of_thread(snapshot, thread - THREADS, false, counts);
}

static uint64_t instructions_of(const struct snapshot *snapshot, const struct thread *thread) {
    if (thread != &THREADS[NOW->thread]) return thread->instructions;
    uint64_t rest = snapshot->now;
    for (const struct thread *other = THREADS + 1; other < THREADS + THREAD_COUNT; other++)
        if (other != thread) rest -= min_u64(rest, other->instructions);
    return rest;
}

ROWS_BY_ID(threads, THREADS, THREAD_COUNT)
COUNTS_FUNCTIONS(thread_counts)
COLUMN(thread_id, struct thread, picoql_integer(row - THREADS))
COLUMN(thread_name, struct thread, picoql_text(*row->name ? row->name : NULL))
COLUMN(thread_instructions, struct thread, unless_native(picoql_integer(instructions_of(snapshot, row))))
COLUMN(thread_peak_stack, struct thread, unless_native(picoql_integer(row->peak_stack_bytes)))
COLUMN(thread_ended_at, struct thread, integer_if(row->has_ended, row->ended_at))
COLUMN(thread_stack, struct thread,
       integer_if(thread_stacks_of(row - THREADS), THREAD_STACK_IDS + (row - THREADS)))

const struct picoql_table threads_table = {
    .name = "threads",
    .doc = "One row per thread, ended ones too.",
    .array = list_threads,
    .typical_rows = 10,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, thread_id, "1 is the main thread; never reused.",
                        .unique = true, .find = find_threads, MERGE_ID),
        PICOQL_COMPUTED("name", PICOQL_TEXT, thread_name,
                        "As the program set it; the main thread starts with the program's.", MERGE_COPY),
        PICOQL_INT(struct thread, started_at, "When it was created.", MERGE_COPY),
        PICOQL_COMPUTED("ended_at", PICOQL_INTEGER, thread_ended_at,
                        "When it ended; NULL if it lasts as long as the process.", MERGE_COPY),
        PICOQL_COMPUTED("instructions", PICOQL_INTEGER, thread_instructions, "Instructions executed.",
                        MERGE_SUM),
        COMPUTED_COUNTS_COLUMNS(thread_counts),
        PICOQL_INT(struct thread, allocs, "Heap blocks allocated.", MERGE_SUM),
        PICOQL_INT(struct thread, allocated_bytes, "Heap bytes requested.", MERGE_SUM),
        PICOQL_COMPUTED("peak_stack_bytes", PICOQL_INTEGER, thread_peak_stack,
                        "The most that it used of any one stack.", MERGE_COPY),
        PICOQL_INT_AS("peak_stack_id", struct thread, peak_stack, "Its call stack then, in `frames`.",
                      PICOQL_NULL_IF(0), MERGE_COPY, .references = "_stacks"),
        PICOQL_COMPUTED(
            "stack_id", PICOQL_INTEGER, thread_stack,
            "Its call stack now, in `frames`, up to 10,000 calls. NULL once it or the program has "
            "ended, other than by SIGKILL.",
            MERGE_COPY, .references = "_stacks")),
};

struct use_row {
    uint32_t thread_id;
    const char *allocator;
    uint64_t allocs, allocated_bytes;
};

struct use_rows {
    ARRAY(struct use_row) rows;
};

static bool build_uses(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct use_rows *uses = data;
    for (uint32_t id = 1; id < THREAD_COUNT; id++) {
        for (const struct allocator_use *use = THREADS[id].allocators; use; use = use->next) {
            const char *allocator = names.functions.items[LOCATIONS[use->location].function].source.name;
            struct use_row row = {id, allocator, use->allocs, use->allocated_bytes};
            if (!ARRAY_PUSH(&uses->rows, row)) return false;
        }
    }
    return true;
}

static struct derived derived_uses = DERIVED(struct use_rows, build_uses, free_first_member);
DERIVED_ROWS(list_uses, derived_uses, struct use_rows, rows)

const struct picoql_table thread_allocators_table = {
    .name = "_thread_allocators",
    .array = list_uses,
    .typical_rows = 30,
    .merge = ROWS_KEPT,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct use_row, thread_id, "The thread.", MERGE_KEY, .references = "threads"),
        PICOQL_STRING(struct use_row, allocator, "The function that it called, such as malloc.", MERGE_KEY),
        PICOQL_INT(struct use_row, allocs, "Heap blocks allocated.", MERGE_SUM),
        PICOQL_INT(struct use_row, allocated_bytes, "Heap bytes requested.", MERGE_SUM)),
};
