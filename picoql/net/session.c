#include "picoql/session.h"

#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/base/result.h"
#include "picoql/engine/engine.h"
#include "picoql/net/protocol.h"
#include "picoql/net/remote.h"

static const double DEFAULT_SILENCE_SECONDS = 10;
static const struct picoql_sink NO_SINK;

struct picoql_session {
    struct picoql_engine engine;  // open for a file; its run's `cancelled` serves both kinds
    struct picoql_remote remote;
};

static struct picoql_session *create(const struct picoql_session_options *options,
                                     struct picoql_error *error) {
    struct picoql_session *session = calloc(1, sizeof *session);
    if (!session) {
        picoql_out_of_memory(error);
        return NULL;
    }
    if (options) {
        session->engine.options = options->engine;
        session->engine.run.progress = session->remote.progress = options->progress;
        session->remote.silence_seconds = options->silence_seconds;
    }
    if (session->remote.silence_seconds <= 0) session->remote.silence_seconds = DEFAULT_SILENCE_SECONDS;
    picoql_limits_fill_defaults(&session->engine.options.limits);
    session->remote.wire.fd = -1;
    session->remote.cancelled = &session->engine.run.cancelled;
    return session;
}

struct picoql_session *picoql_session_connect(const char *socket_path,
                                              const struct picoql_session_options *options,
                                              struct picoql_error *error) {
    struct picoql_session *session = create(options, error);
    if (session && picoql_remote_connect(&session->remote, socket_path, error)) return session;
    picoql_session_close(session);
    return NULL;
}

struct picoql_session *picoql_session_open(const char *path, const struct picoql_session_options *options,
                                           struct picoql_error *error) {
    struct picoql_session *session = create(options, error);
    if (session && picoql_engine_open_file(&session->engine, path, &session->engine.options, error))
        return session;
    picoql_session_close(session);
    return NULL;
}

void picoql_session_close(struct picoql_session *session) {
    if (!session) return;
    picoql_engine_close(&session->engine);
    picoql_wire_close(&session->remote.wire);
    free(session);
}

bool picoql_session_is_live(const struct picoql_session *session) { return !session->engine.db; }

void picoql_session_cancel(struct picoql_session *session) { session->engine.run.cancelled = true; }

static bool ask(struct picoql_session *session, json_t *request, const struct picoql_sink *sink,
                struct picoql_error *error) {
    json_t *done = picoql_remote_ask(&session->remote, request, sink, error);
    bool ok = done;
    json_decref(done);
    return ok;
}

bool picoql_session_attach(struct picoql_session *session, const char *path, const char *name,
                           struct picoql_error *error) {
    session->engine.run.cancelled = false;
    if (!picoql_session_is_live(session)) return picoql_engine_attach(&session->engine, path, name, error);
    char *absolute = realpath(path, NULL);  // the server has its own working directory
    if (!absolute) return picoql_file_unreadable(path, error);
    json_t *request =
        json_pack("{soso}", "attach", picoql_text_to_json(absolute), "as", picoql_text_to_json(name));
    free(absolute);
    return ask(session, request, &NO_SINK, error);
}

bool picoql_session_stream(struct picoql_session *session, const struct picoql_query *query,
                           const struct picoql_sink *sink, struct picoql_error *error) {
    session->engine.run.cancelled = false;
    return picoql_session_is_live(session) ? ask(session, picoql_query_to_json(query), sink, error)
                                           : picoql_engine_run(&session->engine, query, sink, error);
}

bool picoql_session_query(struct picoql_session *session, const struct picoql_query *query,
                          struct picoql_result *result, struct picoql_error *error) {
    struct picoql_collector collector;
    struct picoql_sink sink = picoql_collect(&collector, session->engine.options.limits.result_bytes, result);
    return picoql_collect_finish(&collector, picoql_session_stream(session, query, &sink, error), error);
}

json_t *picoql_session_command(struct picoql_session *session, const char *name, json_t *arguments,
                               struct picoql_error *error) {
    if (!picoql_session_is_live(session)) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s needs a running program, not a saved file", name);
        return NULL;
    }
    session->engine.run.cancelled = false;
    json_t *request = json_pack("{sssO*}", "command", name, "arguments", arguments);
    return picoql_remote_ask(&session->remote, request, &NO_SINK, error);
}
