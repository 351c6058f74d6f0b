#include "picoql/net/remote.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "picoql/base/base.h"
#include "picoql/net/protocol.h"

enum { MAX_COLUMNS = 32767 };  // SQLite's own ceiling
static const double SILENCE_AFTER_CANCEL_SECONDS = 2;

// One request and its reply.
struct exchange {
    struct picoql_remote *remote;
    const struct picoql_sink *sink;
    int column_count;
    bool cancelled;  // the rest of the reply is read and dropped, to keep the connection in step
    json_t *done;
    struct picoql_error *error;
};

bool picoql_remote_connect(struct picoql_remote *remote, const char *path, struct picoql_error *error) {
    struct sockaddr_un address;
    remote->wire.fd = -1;
    if (!picoql_socket_address(path, &address, error)) return false;
    remote->wire.fd = picoql_socket_connect(&address);
    if (remote->wire.fd < 0)
        return picoql_fail(error,
                           errno == ENOENT || errno == ECONNREFUSED ? PICOQL_ERROR_GONE : PICOQL_ERROR_FAILED,
                           "cannot connect to %s: %s", path, strerror(errno));
    return picoql_socket_user(remote->wire.fd) == geteuid() ||
           picoql_fail(error, PICOQL_ERROR_DENIED, "%s belongs to another user", path);
}

static void cancel(struct exchange *exchange) {
    if (exchange->cancelled) return;
    exchange->cancelled = true;
    picoql_wire_queue(&exchange->remote->wire, json_pack("{sb}", "cancel", true));
}

// Silence is counted in ticks, not read from a clock, so that time spent suspended is not the server's fault.
static const char *await_line(struct exchange *exchange, size_t *length) {
    struct picoql_remote *remote = exchange->remote;
    struct picoql_wire *wire = &remote->wire;
    for (double silence = 0;;) {
        if (*remote->cancelled) cancel(exchange);
        // A server that has closed may have said why, so a failed send is no reason to stop reading.
        if (!picoql_wire_send(wire)) wire->out.start = wire->out.end;
        const char *line = picoql_wire_peek(wire, length);
        if (line) return line;
        if (wire->ended) {
            picoql_fail(exchange->error, PICOQL_ERROR_GONE, "the server has gone");
            return NULL;
        }
        if (silence >= remote->silence_seconds ||
            (exchange->cancelled && silence >= SILENCE_AFTER_CANCEL_SECONDS)) {
            picoql_fail(exchange->error, PICOQL_ERROR_TIMEOUT,
                        "the server has not answered for %.2g s; is it stopped?", silence);
            return NULL;
        }
        if (!picoql_wire_wait(wire, picoql_buffer_size(&wire->out) ? POLLIN | POLLOUT : POLLIN,
                              PICOQL_TICK_MS))
            silence += PICOQL_TICK_MS / 1000.0;
        else if (picoql_wire_receive(wire))
            silence = 0;
    }
}

static bool take_columns(struct exchange *exchange, json_t *array) {
    if (!json_is_array(array) || json_array_size(array) > MAX_COLUMNS) return false;
    int count = exchange->column_count = (int)json_array_size(array);
    const char *names[count + 1];
    for (int i = 0; i < count; i++) {
        names[i] = picoql_text_from_json(json_array_get(array, i));
        if (!names[i]) return false;
    }
    const struct picoql_sink *sink = exchange->sink;
    if (!exchange->cancelled && sink->columns && !sink->columns(sink->context, count, names))
        cancel(exchange);
    return true;
}

static bool take_row(struct exchange *exchange, json_t *array) {
    int count = exchange->column_count;
    if (count <= 0 || json_array_size(array) != (size_t)count) return false;
    struct picoql_value values[count];
    for (int i = 0; i < count; i++)
        if (!picoql_value_from_json(json_array_get(array, i), &values[i])) return false;
    const struct picoql_sink *sink = exchange->sink;
    if (!exchange->cancelled && sink->row && !sink->row(sink->context, count, values)) cancel(exchange);
    return true;
}

static bool take_progress(const struct exchange *exchange, json_t *json) {
    const struct picoql_progress *progress = &exchange->remote->progress;
    const char *task;
    json_int_t done, total;
    if (json_unpack(json, "{sssIsI}", "task", &task, "done", &done, "total", &total) != 0) return false;
    if (progress->report) progress->report(progress->context, task, done, total);
    return true;
}

// False when the line has no place in a reply.
static bool take_line(struct exchange *exchange, json_t *json) {
    json_t *member;
    if (json_is_array(json)) return take_row(exchange, json);
    if ((member = json_object_get(json, "columns")))
        return exchange->column_count < 0 && take_columns(exchange, member);
    if ((member = json_object_get(json, "error"))) return !picoql_error_from_json(member, exchange->error);
    if ((member = json_object_get(json, "done"))) {
        exchange->done = json_incref(member);
        return true;
    }
    return take_progress(exchange, json_object_get(json, "progress"));
}

// False when the connection is of no more use.
static bool read_reply(struct exchange *exchange) {
    while (!exchange->done && exchange->error->kind == PICOQL_OK) {
        size_t length;
        const char *line = await_line(exchange, &length);
        if (!line) return false;
        json_t *json = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
        picoql_wire_drop(&exchange->remote->wire, length);
        bool understood = json && take_line(exchange, json);
        json_decref(json);
        if (!understood)
            return picoql_fail(exchange->error, PICOQL_ERROR_PROTOCOL, "the server's reply makes no sense");
    }
    return true;
}

json_t *picoql_remote_ask(struct picoql_remote *remote, json_t *request, const struct picoql_sink *sink,
                          struct picoql_error *error) {
    // Progress lines are always asked for: they tell a busy server from a stopped one.
    json_object_set_new(request, "progress", json_true());
    if (!picoql_wire_queue(&remote->wire, request)) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "the request cannot be written as JSON");
        return NULL;
    }
    struct picoql_error failure = {0};
    struct exchange exchange = {.remote = remote, .sink = sink, .column_count = -1, .error = &failure};
    if (!read_reply(&exchange)) picoql_wire_close(&remote->wire);
    if (exchange.done && !(exchange.cancelled && exchange.column_count > 0)) return exchange.done;
    if (exchange.done) picoql_fail(&failure, PICOQL_ERROR_CANCELLED, "the statement was cancelled");
    json_decref(exchange.done);
    *error = failure;
    return NULL;
}
