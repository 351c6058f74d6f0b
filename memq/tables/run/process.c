// `process` and `modules`: the run as a whole.
//
//     SELECT command, state, peak_bytes FROM process;
#include <signal.h>

#include "memq/recording/heap/heap.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/resident/resident.h"

ROWS(process, RUN, 1)

static bool process_counts(const struct snapshot *snapshot, const void *row, struct counts *counts) {
    (void)row;
    const struct costs *costs = costs_get(snapshot);
    if (costs) *counts = costs->total;
    return costs;
}

// glibc puts a word before each block and rounds to 16 bytes, 32 at least; it maps large ones by the page.
static uint64_t glibc_overhead(uint64_t size) {
    enum { MAPPED_FROM = 128 << 10 };
    uint64_t chunk = max_u64(round_up(size + sizeof(size_t), 16), 32);
    return (chunk >= MAPPED_FROM ? round_up(chunk + sizeof(size_t), ARENA_PAGE) : chunk) - size;
}

static uint64_t overhead_bytes(void) {
    uint64_t sum = 0;
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; object < end; object++)
        if (object->end && object->kind == OBJECT_HEAP)
            sum += glibc_overhead(object->size) * object_weight(object);
    return sum;
}

// Only SIGKILL ends a program before the tool can say how.
static struct picoql_value fatal_signal(const struct snapshot *snapshot, const struct run *run) {
    if (snapshot->state == RUN_KILLED && run->state == RUN_RUNNING) return picoql_integer(SIGKILL);
    return integer_if(run->signal, run->signal);
}

COUNTS_FUNCTIONS(process_counts)
COLUMN(process_state, void, picoql_text(run_state_name(snapshot->state)))
COLUMN(process_recorder, void, picoql_text(run_is_native() ? "native" : "valgrind"))
COLUMN(process_time_unit, void, picoql_text(run_is_native() ? "nanoseconds" : "instructions"))
COLUMN(process_exit_code, struct run, integer_if(snapshot->state == RUN_EXITED, row->exit_code))
COLUMN(process_signal, struct run, fatal_signal(snapshot, row))
COLUMN(process_instructions, void, unless_native(picoql_integer(snapshot->now)))
COLUMN(process_inherited, struct run, unless_native(picoql_integer(row->inherited.instructions)))
COLUMN(process_duration, void, picoql_integer(snapshot->now))
COLUMN(process_resident, void, resident_total(snapshot))
COLUMN(process_peak_resident, void, resident_peak(snapshot))
COLUMN(process_allocs, void, picoql_integer(HEAP->allocs))
COLUMN(process_frees, void, picoql_integer(HEAP->frees))
COLUMN(process_allocated_bytes, void, picoql_integer(HEAP->allocated_bytes))
COLUMN(process_live_bytes, void, picoql_integer(HEAP->live_bytes))
COLUMN(process_peak_bytes, void, picoql_integer(HEAP->peak_bytes))
COLUMN(process_mapped_bytes, void, picoql_integer(HEAP->mapped_bytes))
COLUMN(process_peak_mapped_bytes, void, picoql_integer(HEAP->timeline.peak_mapped_bytes))
COLUMN(process_live_objects, struct run, picoql_integer(HEAP->allocs - HEAP->frees))
COLUMN(process_peak_at, struct run, integer_if(HEAP->peak_epoch, HEAP->peak_at))
COLUMN(process_dropped, void, picoql_integer(object_rows_dropped()))
COLUMN(process_overhead, void, picoql_integer(overhead_bytes()))

const struct picoql_table process_table = {
    .name = "process",
    .doc = "One row, for the run. Its heap figures cover kind = 'heap', in bytes requested.",
    .array = list_process,
    .typical_rows = 1,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct run, pid, "The process id.", MERGE_NONE),
        PICOQL_INT(struct run, parent_pid, "Its parent's, when it began.", MERGE_NONE),
        PICOQL_INT(struct run, children, "Processes that it started itself.", MERGE_WHOLE_SUM),
        PICOQL_STRING(struct run, command, "The program and its arguments.", MERGE_SAME),
        PICOQL_COMPUTED("state", PICOQL_TEXT, process_state,
                        "running, paused, exited, signalled, killed (by SIGKILL) or exec.", MERGE_SAME),
        PICOQL_COMPUTED("exit_code", PICOQL_INTEGER, process_exit_code, "NULL unless it exited.", MERGE_SAME),
        PICOQL_COMPUTED("signal", PICOQL_INTEGER, process_signal,
                        "The number of the signal that ended it, if one did.", MERGE_SAME),
        PICOQL_COMPUTED("instructions", PICOQL_INTEGER, process_instructions,
                        "Instructions executed; NULL in a native run, as all Counts are.", MERGE_SUM),
        COMPUTED_COUNTS_COLUMNS(process_counts),
        PICOQL_COMPUTED("allocs", PICOQL_INTEGER, process_allocs,
                        "Blocks allocated; a realloc frees one and allocates one.", MERGE_SUM),
        PICOQL_COMPUTED("frees", PICOQL_INTEGER, process_frees, "Blocks freed.", MERGE_SUM),
        PICOQL_COMPUTED("allocated_bytes", PICOQL_INTEGER, process_allocated_bytes,
                        "Bytes requested, in all.", MERGE_SUM),
        PICOQL_COMPUTED("live_objects", PICOQL_INTEGER, process_live_objects, "Blocks not yet freed.",
                        MERGE_HELD),
        PICOQL_COMPUTED("live_bytes", PICOQL_INTEGER, process_live_bytes, "Bytes not yet freed.", MERGE_HELD),
        PICOQL_COMPUTED("peak_bytes", PICOQL_INTEGER, process_peak_bytes, "The most bytes live at once.",
                        MERGE_NONE),
        PICOQL_COMPUTED("peak_at", PICOQL_INTEGER, process_peak_at, "When that was first reached.",
                        MERGE_NONE),
        PICOQL_COMPUTED("mapped_bytes", PICOQL_INTEGER, process_mapped_bytes,
                        "Bytes that the program has mapped, apart from the heap.", MERGE_HELD),
        PICOQL_COMPUTED("peak_mapped_bytes", PICOQL_INTEGER, process_peak_mapped_bytes,
                        "The most that it had mapped at once.", MERGE_NONE),
        PICOQL_COMPUTED("dropped_objects", PICOQL_INTEGER, process_dropped,
                        "Freed objects that have no row in `objects`.", MERGE_SUM),
        PICOQL_COMPUTED("overhead_bytes", PICOQL_INTEGER, process_overhead,
                        "What glibc's malloc would add to the live blocks.", MERGE_HELD),
        PICOQL_INT_AS("stack_limit", struct run, settings.stack_limit,
                      "The --num-callers that it ran with; 0 if its stacks are whole.", MERGE_SAME),
        PICOQL_COMPUTED("inherited_instructions", PICOQL_INTEGER, process_inherited,
                        "The part of `instructions` that a forked child took over from its parent; else 0.",
                        MERGE_WHOLE_SUM),
        PICOQL_INT_AS("inherited_allocs", struct run, inherited.allocs, "Likewise of `allocs`.",
                      MERGE_WHOLE_SUM),
        PICOQL_INT_AS("inherited_allocated_bytes", struct run, inherited.bytes,
                      "Likewise of `allocated_bytes`.", MERGE_WHOLE_SUM),
        PICOQL_COMPUTED("recorder", PICOQL_TEXT, process_recorder,
                        "valgrind, or native for a run with --native.", MERGE_SAME),
        PICOQL_COMPUTED("time_unit", PICOQL_TEXT, process_time_unit,
                        "Of every time and lifetime: instructions, or nanoseconds in a native run.",
                        MERGE_SAME),
        PICOQL_COMPUTED("duration", PICOQL_INTEGER, process_duration, "The time now, in that unit.",
                        MERGE_SUM),
        PICOQL_COMPUTED("resident_bytes", PICOQL_INTEGER, process_resident,
                        "Its resident set, without memq's own pages. Needs --native.", MERGE_NONE),
        PICOQL_COMPUTED("peak_resident_bytes", PICOQL_INTEGER, process_peak_resident,
                        "The largest that has been.", MERGE_NONE)),
};

static const char *build_id_of(const struct module *module) {
    const struct binary_info *info = binaries_info(module - MODULES);
    return info ? info->build_id : NULL;
}

ROWS_BY_ID(modules, MODULES, MODULE_COUNT)
COLUMN(module_id, struct module, picoql_integer(row - MODULES))
COLUMN(module_build_id, struct module, picoql_text(build_id_of(row)))
COLUMN(module_size, struct module, picoql_integer(row->end - row->start))

const struct picoql_table modules_table = {
    .name = "modules",
    .doc = "One row per binary that was mapped, unloaded ones too.",
    .array = list_modules,
    .typical_rows = 10,
    .merge = ROWS_MATCHED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, module_id, "In order of loading.", .unique = true,
                        .find = find_modules, MERGE_ID),
        PICOQL_STRING(struct module, path, "Where its file was.", MERGE_KEY),
        PICOQL_COMPUTED("build_id", PICOQL_TEXT, module_build_id, "In hex, if it has one.", MERGE_KEY),
        PICOQL_INT_AS("address", struct module, start, "Where its first segment starts.", MERGE_SAME),
        PICOQL_COMPUTED("size", PICOQL_INTEGER, module_size, "Bytes from there to the end of its last.",
                        MERGE_SAME)),
};
