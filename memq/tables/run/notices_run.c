// Notices on the course of the run, which only the tool can know.
#include "memq/common/array.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/run/notices.h"

static void add_about_interpreter(struct notices *notices) {
    const struct running_interpreter *running = &RUN->interpreter;
    const struct interpreter *interpreter = interpreters[running->build.id];
    if (!running->has_run) return;
    const char *binary = basename(MODULES[running->module].path);
    if (!running->build.has_known_layout)
        notices_add(notices, "interpreter_unknown",
                    "%s is a version or build of %s that memq cannot read, so stacks have no %s frames, and "
                    "`leaks` may be wrong about its objects. memq reads %s.",
                    binary, interpreter->name, interpreter->name, interpreter->known_builds);
    else if (running->has_compiled_code)
        notices_add(
            notices, "interpreter_compiles",
            "%s began to run code from its just-in-time compiler. Later stacks lack their inner %s frames.",
            binary, interpreter->name);
    if (running->has_unseen_objects)
        notices_add(notices, "heap_unseen", "%s kept objects in a pool of its own. They were not recorded.%s",
                    binary, run_is_native() ? " With PYTHONMALLOC=malloc in the environment, they are." : "");
}

void notices_add_about_run(const struct snapshot *snapshot, struct notices *notices) {
    static const struct {
        enum run_notice flag;
        const char *kind, *message;
    } known[] = {
        {NOTICE_ARENA_FULL, "recording_cut",
         "The recording reached `ulimit -f` or `ulimit -v` and ends there."},
        {NOTICE_MODULE_MISSED, "module_missed",
         "Code was loaded while the server was stopped, and has no names."},
        {NOTICE_FORKED, "forked", "This process was forked: its figures include its parent's up to then."},
        {NOTICE_CHILDREN, "children",
         "The program started other processes, which have profiles of their own."},
        {NOTICE_CHILDREN_UNTRACED, "children_untraced",
         "The program started other processes. The programs that they ran have a profile only with "
         "--trace-children=yes."},
        {NOTICE_BAD_FREE, "bad_free",
         "The program freed something that was no live block; that was ignored."},
        {NOTICE_STACK_GUESSED, "stack_guessed",
         "Where a thread's stack begins is not known, as after a bare clone. Other data below it in the same "
         "mapping counts as stack."},
        {NOTICE_COUNTING_WAS_OFF, "counting_off",
         "Counting was off for part of the run. Reads, writes and the analyses that need them cover only the "
         "rest."},
        {NOTICE_OWN_MALLOC, "heap_unseen",
         "The program has a malloc of its own, which the native recorder cannot get in front of. Its blocks "
         "were not recorded; run it without --native."},
        {NOTICE_THREADS_MISSED, "recording_cut",
         "There was no room to record some threads; see `ulimit -f` and `ulimit -v`."},
        {NOTICE_STACK_TOO_DEEP, "stacks_capped", "Stacks of over 4,096 calls lack their outer callers."},
        {NOTICE_PHASES_CAPPED, "phases_capped",
         "Phases after the first million, or the first 1,000 with --sample, are part of the last row."},
        {NOTICE_THREADS_CAPPED, "threads_capped",
         "With --sample, the threads that start after 1,000 have ended share the row `(later threads)`."},
        {NOTICE_NAMES_CAPPED, "names_capped",
         "The program gave over a million different names, or 10,000 with --sample; later ones are NULL."},
        {NOTICE_STATES_CAPPED, "states_capped",
         "Large blocks that realloc resized in place have no byte states of their own; the blocks that they "
         "became do."},
        {NOTICE_REALLOC_SIZES_BUCKETED, "realloc_sizes_capped",
         "A site had over 64 pairs of sizes: `realloc_sizes` rounds its later ones down to powers of two."},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (RUN->notices & known[i].flag) notices_add(notices, known[i].kind, "%s", known[i].message);
    add_about_interpreter(notices);
    if (RUN->notices & NOTICE_TOGGLE_PENDING)
        notices_add(notices, "toggle_missed",
                    "No function that --toggle-collect names has run. An inlined one has no entry.");
    if (RUN->settings.sample_bytes)
        notices_add(notices, "sampled",
                    "One block was recorded for every %llu bytes allocated. Heap sums are estimates, "
                    "`objects` has only the sampled blocks, and `leaks` has no kinds.",
                    (unsigned long long)RUN->settings.sample_bytes);
    if (RUN->notices & NOTICE_PAUSE_PENDING && snapshot->state != RUN_RUNNING)
        notices_add(notices, "pause_missed",
                    "--pause-at=%s never paused: no function of that name ran. An inlined one has no entry.",
                    RUN->settings.pause_function);
}
