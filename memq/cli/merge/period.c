#include "memq/cli/merge/period.h"

#include <stdlib.h>

#include "memq/cli/merge/merger.h"
#include "memq/client/connect.h"
#include "memq/client/files.h"

// Opening it gives the usual messages for a file that is missing or no profile.
static bool is_profile(const char *path, struct picoql_error *error) {
    struct picoql_session *session = connect_to_file(path, error);
    if (session) picoql_session_close(session);
    return session;
}

static bool subtract(const char *path, const char *start, struct picoql_error *error) {
    char *absolute = absolute_path(start);
    struct picoql_error cause;
    bool ok = merger_subtract(path, absolute, &cause);
    free(absolute);
    return ok || picoql_fail(error, cause.kind, "cannot cover the time since %s: %s", start, cause.message);
}

char *period_make(struct target *target, const char *start, struct picoql_error *error) {
    char *path = is_profile(start, error) ? temporary_file("period", error) : NULL;
    if (!path || (target_save_temporary(target, path, error) && subtract(path, start, error))) return path;
    temporary_file_remove(path);
    return NULL;
}

char *period_make_of(const char *name, const char *start, struct picoql_error *error) {
    struct target target;
    if (!target_open(&target, name, &(struct target_options){0}, error)) return NULL;
    char *path = period_make(&target, start, error);
    target_close(&target);
    return path;
}

// The query fails on a profile of 0.1.0, which has no such table.
bool period_follows_baseline(struct target *target) {
    static const struct picoql_query query = {
        .sql = "SELECT 1 FROM main._ancestry new JOIN baseline._ancestry old USING (run_id, forks_back)"
               " WHERE forks_back = 0 AND old.instructions < new.instructions AND NOT EXISTS"
               " (SELECT 1 FROM (SELECT kind FROM main.notices UNION ALL SELECT kind FROM baseline.notices)"
               " WHERE kind IN ('merged', 'period'))"};
    struct picoql_result result;
    if (!target->options.baseline || !target_query(target, &query, &result, &(struct picoql_error){0}))
        return false;
    bool follows = result.row_count;
    picoql_result_deinit(&result);
    return follows;
}

bool period_open(struct period *period, struct target *whole, const char *start, const char *end,
                 struct picoql_error *error) {
    struct target_options options = {.allocators = whole->options.allocators};
    period->path = end ? period_make_of(end, start, error) : period_make(whole, start, error);
    if (!period->path || target_open(&period->target, period->path, &options, error)) return period->path;
    temporary_file_remove(period->path);
    period->path = NULL;
    return false;
}

void period_close(struct period *period) {
    if (!period->path) return;
    target_close(&period->target);
    temporary_file_remove(period->path);
    period->path = NULL;
}
