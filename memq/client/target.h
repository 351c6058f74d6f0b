// A running analysis or a profile, ready for queries. When a running program ends, the target moves on to
// its profile, says so, and answers from there; temporary tables and an open transaction are lost.
#pragma once

#include "picoql/print.h"
#include "picoql/session.h"

struct target_options {
    const char *baseline;           // Optional.
    const char *const *allocators;  // Optional GLOB patterns, ending with NULL.
    bool quiet;                     // Says nothing and shows no progress, as when threads each have a target.
};

struct target {
    struct picoql_session *volatile session;  // A signal handler may cancel it.
    struct target_options options;
    char *profile;          // The file, or where the running program will leave it.
    int64_t pid, duration;  // Of a running program when it was opened, to recognise its profile.
};

// `name` is as for connect_to(). The options' strings must outlast the target. Close it only if this
// succeeds.
bool target_open(struct target *target, const char *name, const struct target_options *options,
                 struct picoql_error *error);
void target_close(struct target *target);

bool target_is_live(const struct target *target);

// picoql_session_cancel() from another thread.
void target_cancel(struct target *target);

bool target_query(struct target *target, const struct picoql_query *query, struct picoql_result *result,
                  struct picoql_error *error);
bool target_print(struct target *target, const struct picoql_query *query, FILE *out, enum picoql_mode mode,
                  struct picoql_error *error);

// Calls `work` so that all its queries see one instant; calls it again if the program ends meanwhile.
bool target_at_one_instant(struct target *target, bool (*work)(void *context, struct picoql_error *error),
                           void *context, struct picoql_error *error);

// Any command of a running program's server. Takes `arguments` over, and returns a new reference or NULL.
json_t *target_command(struct target *target, const char *name, json_t *arguments,
                       struct picoql_error *error);

// Without `keep`, the program goes on when the target is closed.
bool target_pause(struct target *target, bool keep, struct picoql_error *error);
bool target_resume(struct target *target, struct picoql_error *error);

// Turns the counting of reads and writes on or off, in a running program.
bool target_collect(struct target *target, bool is_on, struct picoql_error *error);

// Saves a snapshot of a running program, or copies a profile.
bool target_save(struct target *target, const char *path, struct picoql_error *error);

// The same for a file that will be deleted. A server whose own save failed goes on waiting for its rescue.
bool target_save_temporary(struct target *target, const char *path, struct picoql_error *error);
