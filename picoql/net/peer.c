#include "picoql/net/peer.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "picoql/base/base.h"
#include "picoql/net/protocol.h"

enum { FLUSH_BYTES = 64 * 1024, LONGEST_CANCEL = 64, LINE_BYTES_PER_STATEMENT_BYTE = 8 };
static const double PROGRESS_SECONDS = 0.25, LAST_REPLY_SECONDS = 1;

static const struct picoql_server_options *host_of(const struct picoql_peer *peer) {
    return peer->connection.hold->host;
}

static size_t longest_line(const struct picoql_peer *peer) {
    return host_of(peer)->engine.limits.statement_bytes * LINE_BYTES_PER_STATEMENT_BYTE;
}

static bool is_stopping(const struct picoql_peer *peer) { return peer->give_up_at > 0; }

// Consumes the next line if it is a cancel.
static bool take_cancel(struct picoql_peer *peer) {
    size_t length;
    if (picoql_buffer_size(&peer->wire.in) <= LONGEST_CANCEL) picoql_wire_receive(&peer->wire);
    const char *line = picoql_wire_peek(&peer->wire, &length);
    if (!line || length > LONGEST_CANCEL) return false;
    struct picoql_request request;
    struct picoql_error error;
    bool cancel =
        picoql_request_parse(line, length, &request, &error) && request.kind == PICOQL_REQUEST_CANCEL;
    picoql_request_deinit(&request);
    if (cancel) picoql_wire_drop(&peer->wire, length);
    return cancel;
}

void picoql_peer_watch(struct picoql_peer *peer) {
    pthread_mutex_lock(&peer->mutex);
    if (peer->lent) {
        // With no events asked for, poll reports a hang-up, but not a client that has only stopped writing.
        if (take_cancel(peer) || picoql_wire_wait(&peer->wire, 0, 0))
            peer->connection.engine.run.cancelled = true;
        if (peer->wants_progress && picoql_now() >= peer->next_progress &&
            !picoql_buffer_size(&peer->wire.out)) {
            peer->next_progress = picoql_now() + PROGRESS_SECONDS;
            picoql_wire_queue(&peer->wire,
                              json_pack("{s{sssIsI}}", "progress", "task", peer->task, "done",
                                        (json_int_t)peer->done, "total", (json_int_t)peer->total));
        }
        picoql_wire_send(&peer->wire);
    }
    pthread_mutex_unlock(&peer->mutex);
}

static void note_progress(void *context, const char *task, uint64_t done, uint64_t total) {
    struct picoql_peer *peer = context;
    pthread_mutex_lock(&peer->mutex);
    snprintf(peer->task, sizeof peer->task, "%s", task);
    peer->done = done;
    peer->total = total;
    pthread_mutex_unlock(&peer->mutex);
}

static void lend_wire(struct picoql_peer *peer, bool wants_progress) {
    note_progress(peer, "", 0, 0);
    pthread_mutex_lock(&peer->mutex);
    peer->lent = true;
    peer->wants_progress = wants_progress;
    peer->next_progress = picoql_now() + PROGRESS_SECONDS;
    peer->connection.engine.run.cancelled = is_stopping(peer);
    pthread_mutex_unlock(&peer->mutex);
}

static void reclaim_wire(struct picoql_peer *peer) {
    pthread_mutex_lock(&peer->mutex);
    peer->lent = false;
    pthread_mutex_unlock(&peer->mutex);
}

// A client may be slow to read, behind a pager for instance, but it cannot keep the program held meanwhile.
static bool flush(struct picoql_peer *peer) {
    for (size_t unsent; unsent = picoql_buffer_size(&peer->wire.out), picoql_wire_send(&peer->wire);) {
        if (picoql_buffer_size(&peer->wire.out) < unsent) peer->connection.active_at = picoql_now();
        picoql_connection_expire(&peer->connection);
        if (!picoql_buffer_size(&peer->wire.out)) return true;
        if (is_stopping(peer) && picoql_now() > peer->give_up_at) break;
        picoql_wire_wait(&peer->wire, POLLOUT, PICOQL_TICK_MS);
    }
    return false;
}

static bool reply(struct picoql_peer *peer, json_t *json) {
    return picoql_wire_queue(&peer->wire, json) && flush(peer);
}

static bool reply_error(struct picoql_peer *peer, struct picoql_error *error) {
    if (error->kind == PICOQL_ERROR_CANCELLED && is_stopping(peer))
        picoql_fail(error, PICOQL_ERROR_GONE, "the server has stopped");
    return reply(peer, picoql_error_to_json(error));
}

// Adds to an array, or drops it when memory runs out.
static json_t *extend(json_t *array, json_t *element) {
    if (json_array_append_new(array, element) == 0) return array;
    json_decref(array);
    return NULL;
}

static bool reply_rows(struct picoql_peer *peer, const struct picoql_result *result) {
    json_t *names = json_array();
    for (int i = 0; i < result->column_count; i++)
        names = extend(names, picoql_text_to_json(result->names[i]));
    if (!picoql_wire_queue(&peer->wire, json_pack("{so}", "columns", names))) return false;
    for (size_t row = 0; row < result->row_count; row++) {
        json_t *values = json_array();
        for (int i = 0; i < result->column_count; i++)
            values = extend(values, picoql_value_to_json(picoql_result_row(result, row)[i]));
        if (!picoql_wire_queue(&peer->wire, values)) return false;
        if (picoql_buffer_size(&peer->wire.out) < FLUSH_BYTES) continue;
        if (!flush(peer)) return false;
        if (take_cancel(peer)) {
            struct picoql_error error;
            picoql_fail(&error, PICOQL_ERROR_CANCELLED, "the statement was cancelled");
            return reply_error(peer, &error);
        }
    }
    return reply(peer, json_pack("{s{sI}}", "done", "rows", (json_int_t)result->row_count));
}

static bool serve_query(struct picoql_peer *peer, const struct picoql_request *request) {
    struct picoql_result result;
    struct picoql_error error;
    lend_wire(peer, request->wants_progress);
    bool ok = picoql_connection_query(&peer->connection, &request->query, &result, &error);
    reclaim_wire(peer);
    bool sent = ok ? reply_rows(peer, &result) : reply_error(peer, &error);
    picoql_result_deinit(&result);
    return sent;
}

static json_t *call(struct picoql_peer *peer, const struct picoql_request *request,
                    struct picoql_error *error) {
    if (request->kind == PICOQL_REQUEST_ATTACH)
        return picoql_connection_attach(&peer->connection, request->path, request->name, error)
                   ? json_object()
                   : NULL;
    const struct picoql_server_options *host = host_of(peer);
    struct picoql_call details = {
        peer->server, host->context, peer->client, request->arguments, {note_progress, peer}};
    for (const struct picoql_command *command = host->commands; command && command->name; command++) {
        if (strcmp(command->name, request->name) != 0) continue;
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s failed", command->name);
        return command->run(&details, error);
    }
    picoql_fail(error, PICOQL_ERROR_PROTOCOL, "no such command: %s", request->name);
    return NULL;
}

static bool serve_call(struct picoql_peer *peer, const struct picoql_request *request) {
    struct picoql_error error;
    lend_wire(peer, request->wants_progress);
    json_t *answer = call(peer, request, &error);
    reclaim_wire(peer);
    return answer ? reply(peer, json_pack("{so}", "done", answer)) : reply_error(peer, &error);
}

static bool serve_line(struct picoql_peer *peer, const char *line, size_t length) {
    struct picoql_request request;
    struct picoql_error error;
    bool parsed = picoql_request_parse(line, length, &request, &error), alive = true;
    picoql_wire_drop(&peer->wire, length);
    if (!parsed)
        alive = reply_error(peer, &error);
    else if (request.kind == PICOQL_REQUEST_SQL)
        alive = serve_query(peer, &request);
    else if (request.kind != PICOQL_REQUEST_CANCEL)  // which has come too late to matter
        alive = serve_call(peer, &request);
    picoql_request_deinit(&request);
    return alive;
}

// Drops `length` bytes of a line that is too long, and refuses it once.
static bool discard(struct picoql_peer *peer, size_t length, bool line_ends) {
    bool refused = peer->discarding;
    peer->discarding = !line_ends;
    picoql_wire_drop(&peer->wire, length);
    if (refused) return true;
    struct picoql_error error;
    picoql_fail(&error, PICOQL_ERROR_LIMIT, "the request is longer than the limit of %zu bytes",
                longest_line(peer));
    return reply_error(peer, &error);
}

// Serves one line, or waits for more of it. False when the connection is over.
static bool step(struct picoql_peer *peer) {
    size_t length = 0;
    const char *line = picoql_wire_peek(&peer->wire, &length);
    picoql_connection_expire(&peer->connection);
    if (length > longest_line(peer) || (peer->discarding && (line || length)))
        return discard(peer, length, line);
    if (line) return serve_line(peer, line, length);
    if (peer->wire.ended)
        return length && serve_line(peer, peer->wire.in.bytes + peer->wire.in.start, length);
    if (picoql_wire_wait(&peer->wire, POLLIN, peer->connection.holding ? PICOQL_TICK_MS : -1))
        picoql_wire_receive(&peer->wire);
    return true;
}

static void *serve(void *context) {
    struct picoql_peer *peer = context;
    const struct picoql_server_options *host = host_of(peer);
    while (!is_stopping(peer) && step(peer)) continue;
    picoql_connection_deinit(&peer->connection);
    if (host->disconnect) host->disconnect(host->context, peer->client);
    peer->finished = true;
    shutdown(peer->wire.fd, SHUT_RDWR);
    return NULL;
}

struct picoql_peer *picoql_peer_start(struct picoql_server *server, struct picoql_hold *hold, int fd) {
    struct picoql_peer *peer = calloc(1, sizeof *peer + hold->host->client_size);
    if (!peer) return NULL;
    peer->server = server;
    peer->wire.fd = fd;
    picoql_connection_init(&peer->connection, hold);
    peer->connection.engine.run.progress = (struct picoql_progress){note_progress, peer};
    pthread_mutex_init(&peer->mutex, NULL);
    if (pthread_create(&peer->thread, NULL, serve, peer) == 0) return peer;
    pthread_mutex_destroy(&peer->mutex);
    free(peer);
    return NULL;
}

void picoql_peer_interrupt(struct picoql_peer *peer) {
    pthread_mutex_lock(&peer->mutex);
    peer->give_up_at = picoql_now() + LAST_REPLY_SECONDS;
    peer->connection.engine.run.cancelled = true;
    pthread_mutex_unlock(&peer->mutex);
    shutdown(peer->wire.fd, SHUT_RD);
}

void picoql_peer_join(struct picoql_peer *peer) {
    pthread_join(peer->thread, NULL);
    picoql_wire_close(&peer->wire);
    pthread_mutex_destroy(&peer->mutex);
    free(peer);
}
