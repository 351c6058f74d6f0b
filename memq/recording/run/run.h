// What the recorder and the server know of the run itself: its settings, its state, and the gate at which the
// server holds the program.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/code/interpreted.h"
#include "memq/recording/run/ancestry.h"
#include "memq/recording/run/mailbox.h"
#include "memq/recording/run/named_functions.h"

#define RUN ROOT(struct run, REGION_RUN)
#define GATE (&RUN->gate)

// Each word is a futex. The recorder sets `busy`, then reads the other two; the server sets `held`, then
// reads `busy`. So at least one of them sees the other, and the arena is never read in mid-update.
struct gate {
    uint32_t busy;       // the recorder is changing the arena
    uint32_t held;       // the server is reading it
    uint32_t paused;     // the program stays stopped until someone clears this
    uint32_t is_left;    // the server stopped while it held this arena, and the recorder went on in a copy
    uint32_t heartbeat;  // the server counts this up twice a second, to show that it runs
    uint64_t entries;    // how often the recorder came through: while this stands still, so does the arena

    // The native recorder lags behind its program. So before a hold the server counts `asked` up, and waits
    // until the recorder has caught up and copied that to `answered`. It need not while `is_settled` is set:
    // then the recorder has caught up, and waits itself.
    uint32_t asked, answered, is_settled;
    uint32_t wants_stillness;  // the server is to read the program's memory, so its threads must stop too
};

enum recorder_kind { RECORDER_VALGRIND, RECORDER_NATIVE };

enum run_state { RUN_RUNNING, RUN_EXITED, RUN_SIGNALLED, RUN_KILLED, RUN_EXEC };

// Things that limit a profile and that only the recorder can know.
enum run_notice {
    NOTICE_ARENA_FULL = 1 << 0,
    NOTICE_PHASES_CAPPED = 1 << 1,
    NOTICE_NAMES_CAPPED = 1 << 2,
    NOTICE_FORKED = 1 << 3,
    NOTICE_BAD_FREE = 1 << 4,
    NOTICE_COUNTING_WAS_OFF = 1 << 5,
    NOTICE_TOGGLE_PENDING = 1 << 20,  // No function of --toggle-collect has run.
    NOTICE_PAUSE_PENDING = 1 << 6,    // --pause-at names a function that has not run
    NOTICE_MODULE_MISSED = 1 << 7,
    NOTICE_REALLOC_SIZES_BUCKETED = 1 << 8,
    NOTICE_STATES_CAPPED = 1 << 9,
    NOTICE_CHILDREN = 1 << 10,  // this and the next: with and without --trace-children=yes
    NOTICE_CHILDREN_UNTRACED = 1 << 11,
    NOTICE_STACK_GUESSED = 1 << 12,
    NOTICE_STACK_MOVED = 1 << 13,
    NOTICE_TRACE_UNANSWERED = 1 << 28,
    NOTICE_OWN_MALLOC = 1 << 24,  // This and the next three are the native recorder's.
    NOTICE_THREADS_MISSED = 1 << 25,
    NOTICE_STACK_TOO_DEEP = 1 << 26,
    NOTICE_THREADS_CAPPED = 1 << 23,
};

enum saved_extras { SAVE_POINTERS = 1 << 0, SAVE_SHADOW = 1 << 1, SAVE_PACKED = 1 << 2 };

// A bit for each word of --leak-check-heuristics, in the order of enum reach_heuristic.
enum { ALL_LEAK_HEURISTICS = 0xf };

struct run_settings {
    const char *profile_path;          // absolute; the server adds a suffix if the name is taken
    const char *socket_path;           // or NULL
    const char *extra_debuginfo_path;  // absolute, or NULL
    const char *pause_function;
    const char **allocator_patterns, **toggle_patterns;
    struct pool_function *pool_functions;
    uint32_t allocator_pattern_count, toggle_pattern_count, pool_function_count;
    uint32_t analyses;     // a bit for each that is on
    uint32_t stack_limit;  // calls kept of a stack, or 0 for all
    uint32_t saved_extras;
    uint32_t save_every_seconds;
    uint64_t sample_bytes;       // or 0, if every block is recorded
    uint64_t tree_started_ns;    // when the first process of this tree began, by the wall clock
    uint8_t ignored_heuristics;  // by the leak scan
    bool is_first;               // this is that process
};

enum debugger_state { DEBUGGER_CLOSED, DEBUGGER_OPEN, DEBUGGER_NO_PIPES, DEBUGGER_TOO_LATE };

struct run {
    struct gate gate;
    struct mailbox mailbox;
    struct run_settings settings;
    enum recorder_kind recorder;
    struct native_run {
        uint64_t channel_address;      // The program has memory there for as long as it lives.
        bool is_still;                 // All its threads are stopped, and their registers known.
        uint64_t peak_resident_bytes;  // at the latest row of the timeline
    } native;
    const char *command;
    int pid, parent_pid;
    enum run_state state;  // RUN_EXEC from just before the system call, until it fails
    int exit_code, signal;
    uint32_t notices;
    uint32_t children;
    uint64_t started_ns;  // by the monotonic clock
    struct inheritance {
        uint64_t instructions, allocs, bytes;
    } inherited;  // from the parent, at the fork
    struct ancestry ancestry;
    uint64_t brk_start, brk_end;
    struct running_interpreter interpreter;
    struct tracing *tracing;  // see traces/traces.h; NULL if the recorder sees no writes
    bool has_traced;
    struct {
        const char *prefix;  // of the pipes by which vgdb reaches Valgrind
        enum debugger_state state;
    } debugger;
    void *analysis_states[ANALYSIS_COUNT];  // of each that is on
};

// Tells a run from all others, those with the same pid too. A child keeps its parent's `started_ns`.
static inline uint64_t run_identity(void) {
    return hash_mix(hash_mix(hash_mix(0, RUN->started_ns), RUN->pid), RUN->inherited.instructions) >> 1;
}

// Then time is in nanoseconds, and nothing is known of accesses, instructions or calls.
#ifdef IS_COLLECTOR
static inline bool run_is_native(void) { return true; }
#else
static inline bool run_is_native(void) { return RUN->recorder == RECORDER_NATIVE; }
#endif

static inline bool analysis_is_on(enum analysis analysis) { return RUN->settings.analyses >> analysis & 1; }

// The root of an analysis's state, which its `init` allocates in the arena.
#define ANALYSIS_STATE(name) ((struct name##_state *)RUN->analysis_states[ANALYSIS_##name])
