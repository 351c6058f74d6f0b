#include "memq/server/service/debugging.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "memq/recording/code/code.h"
#include "memq/server/program/hold.h"
#include "memq/server/program/trace_targets.h"
#include "memq/tables/base/analyses.h"
#include "picoql/json.h"

enum { OPENING_POLLS = 50, POLL_MICROSECONDS = 20000 };

static bool can_debug(struct picoql_error *error) {
    if (!TRACING) return picoql_fail(error, PICOQL_ERROR_UNAVAILABLE, "this needs a run under Valgrind");
    return hold_state() == RUN_RUNNING || picoql_fail(error, PICOQL_ERROR_FAILED, "the program has ended");
}

static struct trace *find_trace(const char *target) {
    struct trace *trace = TRACING->traces;
    while (trace < TRACING->traces + TRACING->count && strcmp(trace->target, target) != 0) trace++;
    return trace;
}

static bool add_trace(const json_t *arguments, struct picoql_error *error) {
    const char *target = json_string_value(json_object_get(arguments, "target"));
    if (!target) return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "trace needs a \"target\"");
    struct trace *kept = find_trace(target);
    if (kept == TRACING->traces + MAX_TRACES || strlen(target) > MAX_TARGET_LENGTH)
        return picoql_fail(error, PICOQL_ERROR_LIMIT, "a run may trace %d targets, of %d characters each",
                           MAX_TRACES, MAX_TARGET_LENGTH);
    struct trace trace = {
        .is_on = true, .pauses = json_is_true(json_object_get(arguments, "pause")), .writes = kept->writes};
    memcpy(trace.target, target, strlen(target));
    if (!trace_targets_resolve(&trace, error))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s", trace.problem);
    *kept = trace;
    if (kept == TRACING->traces + TRACING->count) shared_store(TRACING->count, TRACING->count + 1);
    shared_store(RUN->has_traced, true);
    return true;
}

static bool end_traces(const json_t *arguments, struct picoql_error *error) {
    const char *target = json_string_value(json_object_get(arguments, "target"));
    if (target && find_trace(target) == TRACING->traces + TRACING->count)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s is not traced; .trace lists what is", target);
    for (struct trace *trace = TRACING->traces; trace < TRACING->traces + TRACING->count; trace++)
        if (!target || !strcmp(trace->target, target)) trace->is_on = false;
    return true;
}

// The tool reads its mail before the program goes on. Several clients may share the hold.
static json_t *change_traces(const struct picoql_call *call,
                             bool (*change)(const json_t *, struct picoql_error *),
                             struct picoql_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!picoql_server_hold(call->server, error)) return NULL;
    pthread_mutex_lock(&lock);
    bool is_changed = can_debug(error) && change(call->arguments, error);
    if (is_changed) {
        mailbox_post(&RUN->mailbox, MAIL_TRACES, 0);
        GATE->entries++;  // What was derived from the old traces is out of date.
    }
    pthread_mutex_unlock(&lock);
    picoql_server_release(call->server);
    return is_changed ? json_object() : NULL;
}

json_t *debugging_trace(const struct picoql_call *call, struct picoql_error *error) {
    json_t *reply = change_traces(call, add_trace, error);
    if (reply && !analyses_know_site_types() &&
        find_trace(json_string_value(json_object_get(call->arguments, "target")))->kind == TRACE_OF_FIELD)
        json_object_set_new(
            reply, "warning",
            json_string("without --collect=variables, a field is traced only in globals and in "
                        "objects with a MEMQ_TYPE"));
    return reply;
}

json_t *debugging_untrace(const struct picoql_call *call, struct picoql_error *error) {
    return change_traces(call, end_traces, error);
}

// A program that waits in a system call reads no mail.
static enum debugger_state open_debugger(void) {
    shared_store(RUN->debugger.state, RUN->debugger.state == DEBUGGER_OPEN ? DEBUGGER_OPEN : DEBUGGER_CLOSED);
    mailbox_post(&RUN->mailbox, MAIL_DEBUGGER, 0);
    for (int i = 0; i < OPENING_POLLS && shared_load(RUN->debugger.state) == DEBUGGER_CLOSED; i++)
        usleep(POLL_MICROSECONDS);
    return shared_load(RUN->debugger.state);
}

json_t *debugging_gdb(const struct picoql_call *call, struct picoql_error *error) {
    if (!can_debug(error)) return NULL;
    enum debugger_state state = open_debugger();
    if (!picoql_server_hold(call->server, error)) return NULL;
    json_t *reply = NULL;
    if (state == DEBUGGER_TOO_LATE)
        picoql_fail(error, PICOQL_ERROR_FAILED,
                    "the program has exited; for GDB, pause at the function `exit`");
    else if (state == DEBUGGER_NO_PIPES)
        picoql_fail(error, PICOQL_ERROR_FAILED, "the program cannot create the pipes %s-*; see --vgdb-prefix",
                    RUN->debugger.prefix);
    else if (!(reply = json_pack("{si so so sb}", "pid", RUN->pid, "prefix",
                                 picoql_value_to_json(picoql_text(RUN->debugger.prefix)), "program",
                                 picoql_value_to_json(picoql_text(MODULE_COUNT > 1 ? MODULES[1].path : "")),
                                 "is_open", state == DEBUGGER_OPEN)))
        picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY);
    picoql_server_release(call->server);
    return reply;
}
