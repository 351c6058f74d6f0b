#include "picoql/base/run.h"

#include <sqlite3.h>

#include "picoql/base/base.h"

static const double REPORT_SECONDS = 0.2;

void picoql_run_begin(struct picoql_run *run, double seconds, size_t working_bytes) {
    double now = picoql_now();
    run->seconds = seconds;
    run->deadline = now + seconds;
    run->next_report = now + REPORT_SECONDS;
    run->working_bytes = working_bytes;
    run->heap_at_start = sqlite3_memory_used();
    run->reading = run->needs_full_hold = false;
    run->error.kind = PICOQL_OK;
}

bool picoql_run_in_time(struct picoql_run *run) {
    if (run->error.kind != PICOQL_OK) return false;
    if (run->cancelled)
        return picoql_fail(&run->error, PICOQL_ERROR_CANCELLED, "the statement was cancelled");
    return picoql_roughly_now() < run->deadline ||
           picoql_fail(&run->error, PICOQL_ERROR_TIMEOUT, "the statement ran past its time limit of %.3g s",
                       run->seconds);
}

// SQLite counts its heap by process. Judging growth rather than size spares the short statements that run
// beside a greedy one, and needs no process-wide limit, which would fail the host's saves too.
bool picoql_run_within_limits(struct picoql_run *run) {
    if (!picoql_run_in_time(run)) return false;
    int64_t growth = sqlite3_memory_used() - run->heap_at_start;
    return growth <= 0 || (size_t)growth <= run->working_bytes ||
           picoql_fail(&run->error, PICOQL_ERROR_LIMIT,
                       "the statement needs more than the limit of %zu bytes of working memory",
                       run->working_bytes);
}

bool picoql_run_start_reading(struct picoql_run *run) {
    if (!run->reading) run->reading = !run->hold || run->hold(run->holder, run);
    return run->reading;
}

void picoql_run_report(struct picoql_run *run, const char *task, uint64_t done, uint64_t total) {
    if (!run->progress.report) return;
    double now = picoql_roughly_now();
    if (now < run->next_report) return;
    run->next_report = now + REPORT_SECONDS;
    run->progress.report(run->progress.context, task, done, total);
}
