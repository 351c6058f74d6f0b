// `notices`: whatever is missing from the profile, or capped.
//
//     SELECT message FROM notices;
#include <sqlite3.h>
#include <stdarg.h>
#include <stdlib.h>

#include "memq/recording/heap/freed.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/contexts.h"
#include "memq/tables/heap/object_rows.h"
#include "memq/tables/heap/shadow.h"
#include "memq/tables/leaks/leak_scan.h"
#include "memq/tables/names/names.h"
#include "memq/tables/names/stacks.h"
#include "memq/tables/run/notices.h"

struct notice {
    const char *kind;
    char *message;
};

struct notices {
    ARRAY(struct notice) rows;
    bool has_failed;
};

void notices_add(struct notices *notices, const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (message && ARRAY_PUSH(&notices->rows, (struct notice){kind, message})) return;
    sqlite3_free(message);
    notices->has_failed = true;
}

void notices_fail_unless(struct notices *notices, bool has_succeeded) {
    notices->has_failed |= !has_succeeded;
}

static void add_about_stacks(struct notices *notices) {
    unsigned cut_count = 0;
    for (uint32_t id = 1; id < STACK_COUNT && !notices->has_failed; id++) {
        const struct stack_summary *summary = stacks_summary(id);
        notices->has_failed = !summary;
        cut_count += summary && summary->is_cut;
    }
    if (cut_count)
        notices_add(notices, "stacks_capped",
                    "Stacks that lack their outer callers, because of --num-callers=%u: %u.",
                    RUN->settings.stack_limit, cut_count);
    if (RUN->notices & NOTICE_STACK_MOVED)
        notices_add(
            notices, "stack_moved",
            "A stack moved or went on in another segment, as with Go and -fsplit-stack. `total_instructions` "
            "and allocation stacks lack what ran on another part, and `contexts` has that under the wrong "
            "callers or none. The self figures of `functions` and `lines` are whole.");
}

static void add_about_caps(struct notices *notices, struct picoql_scan *scan) {
    unsigned long long dropped = object_rows_dropped();
    if (dropped)
        notices_add(
            notices, "objects_capped",
            "%llu freed objects have no row in `objects` (see --keep-freed); `sites` counts them all.",
            dropped);
    if (run_is_native()) return;
    struct shadow_gaps gaps;
    notices->has_failed |= !shadow_find_gaps(scan, &gaps);
    if (gaps.cut_objects)
        notices_add(notices, "shadow_capped",
                    "Objects of which `shadow` has only the first runs and the last: %llu.",
                    (unsigned long long)gaps.cut_objects);
    if (gaps.omitted_objects)
        notices_add(notices, "shadow_capped",
                    "Smaller live objects that `shadow` leaves out (see --save=shadow): %llu.",
                    (unsigned long long)gaps.omitted_objects);
}

static bool has_live_blocks(void) {
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (SITES[id].kind != OBJECT_MMAP && SITES[id].allocs > SITES[id].frees) return true;
    return false;
}

static bool build_notices(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct notices *notices = data;
    notices_add_about_heap(notices);
    notices_add_about_pools(notices);
    notices_add_about_traces(notices);
    if (snapshot->state == RUN_KILLED)
        notices_add(notices, "killed", "The program was killed; the profile ends there.");
    if (snapshot->state == RUN_EXEC)
        notices_add(
            notices, "exec",
            "The program replaced itself with another, which has a profile only with --trace-children=yes.");
    if (!leak_scan_is_possible(snapshot) && has_live_blocks())
        notices_add(notices, "leaks_unknown",
                    RUN->settings.sample_bytes
                        ? "A sample cannot tell which blocks are lost, so `leaks` has no kinds."
                    : run_is_native() && snapshot->has_memory
                        ? "The program's threads could not be stopped with ptrace, so `leaks` has no kinds."
                        : "The program's memory could not be read, so `leaks` has no kinds.");
    notices_add_about_run(snapshot, notices);
    notices_add_about_debug_info(notices);
    for (enum analysis id = 0; listed_analyses[id].name; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->add_notices)
            listed_analyses[id].part->add_notices(notices);
    contexts_add_notices(notices);
    add_about_stacks(notices);
    add_about_caps(notices, scan);
    return !notices->has_failed;
}

static void release_notices(void *data) {
    struct notices *notices = data;
    for (size_t i = 0; i < notices->rows.count; i++) sqlite3_free(notices->rows.items[i].message);
    free(notices->rows.items);
}

static struct derived live_notices = DERIVED(struct notices, build_notices, release_notices);
static struct derived saved_notices = DERIVED(struct notices, build_notices, release_notices);
DERIVED_ROWS(list_notices, *(scan->saving ? &saved_notices : &live_notices), struct notices, rows)

const struct picoql_table notices_table = {
    .name = "notices",
    .doc = "One row per thing that limits this profile.",
    .array = list_notices,
    .typical_rows = 3,
    .merge = ROWS_KEPT,
    .columns =
        PICOQL_COLUMNS(PICOQL_STRING(struct notice, kind,
                                     "A fixed name, such as static_binary or no_debug_info.", MERGE_COPY),
                       PICOQL_STRING(struct notice, message, "What is missing, and why.", MERGE_COPY)),
};
