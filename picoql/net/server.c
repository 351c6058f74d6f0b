#include "picoql/server.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "picoql/base/base.h"
#include "picoql/net/peer.h"
#include "picoql/net/protocol.h"

struct picoql_server {
    struct picoql_server_options options;
    struct picoql_hold hold;

    pthread_mutex_t host_mutex;  // the host's holds count as one member
    int host_holds;
    uint64_t host_ticket;

    struct sockaddr_un address;
    bool bound, running;
    int listener, stop_event;
    uid_t owner;  // The host may give up root after it has begun to listen.
    pthread_t thread;
    pthread_mutex_t peers_mutex;  // lets picoql_server_fork look at the list, which is the thread's
    struct picoql_peer *peers;
};

// Frees the peers that have finished, watches the others, and counts them.
static int tend_peers(struct picoql_server *server) {
    int count = 0;
    for (struct picoql_peer **link = &server->peers, *peer; (peer = *link);) {
        if (peer->finished) {
            *link = peer->next;
            picoql_peer_join(peer);
        } else {
            picoql_peer_watch(peer);
            link = &peer->next;
            count++;
        }
    }
    return count;
}

static bool admit(struct picoql_server *server, int fd, int count, struct picoql_error *error) {
    int limit = server->options.engine.limits.connections;
    if (picoql_socket_user(fd) != server->owner)
        return picoql_fail(error, PICOQL_ERROR_DENIED, "the server belongs to another user");
    if (count >= limit)
        return picoql_fail(error, PICOQL_ERROR_LIMIT, "the server has its limit of %d connections", limit);
    struct picoql_peer *peer = picoql_peer_start(server, &server->hold, fd);
    if (!peer) return picoql_fail(error, PICOQL_ERROR_FAILED, "the server cannot start another thread");
    peer->next = server->peers;
    server->peers = peer;
    return true;
}

static void accept_client(struct picoql_server *server, int count) {
    struct picoql_error error;
    struct picoql_wire wire = {.fd = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)};
    if (wire.fd < 0) {
        poll(NULL, 0, PICOQL_TICK_MS);  // out of descriptors, most likely: do not spin
    } else if (!admit(server, wire.fd, count, &error)) {
        picoql_wire_queue(&wire, picoql_error_to_json(&error));
        picoql_wire_send(&wire);
        picoql_wire_close(&wire);
    }
}

static void *serve(void *context) {
    struct picoql_server *server = context;
    struct pollfd events[] = {{server->stop_event, POLLIN, 0}, {server->listener, POLLIN, 0}};
    for (bool has_peers = false; !events[0].revents;) {
        poll(events, PICOQL_COUNT(events), has_peers ? PICOQL_TICK_MS : -1);
        pthread_mutex_lock(&server->peers_mutex);
        int count = tend_peers(server);
        if (events[1].revents) accept_client(server, count);
        has_peers = server->peers;
        pthread_mutex_unlock(&server->peers_mutex);
    }
    for (struct picoql_peer *peer = server->peers; peer; peer = peer->next) picoql_peer_interrupt(peer);
    while (tend_peers(server) > 0) poll(NULL, 0, 1);
    return NULL;
}

static void remove_if_stale(const struct sockaddr_un *address) {
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode)) return;
    int fd = picoql_socket_connect(address);
    if (fd >= 0)
        close(fd);
    else if (errno == ECONNREFUSED)
        unlink(address->sun_path);
}

// Linux gives the file the mode of the socket, so it is never open to others.
static bool listen_on_socket(struct picoql_server *server) {
    remove_if_stale(&server->address);
    server->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    server->bound = server->listener >= 0 && fchmod(server->listener, 0600) == 0 &&
                    bind(server->listener, (struct sockaddr *)&server->address, sizeof server->address) == 0;
    return server->bound && listen(server->listener, SOMAXCONN) == 0;
}

static bool start_thread(struct picoql_server *server) {
    server->owner = picoql_socket_user(server->listener);
    server->stop_event = eventfd(0, EFD_CLOEXEC);
    if (server->stop_event < 0 || server->owner == (uid_t)-1) return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(&server->thread, NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = status;
    server->running = status == 0;
    return server->running;
}

struct picoql_server *picoql_server_start(const struct picoql_server_options *options,
                                          struct picoql_error *error) {
    struct picoql_server *server = malloc(sizeof *server);
    if (!server) {
        picoql_out_of_memory(error);
        return NULL;
    }
    *server = (struct picoql_server){.options = *options, .listener = -1, .stop_event = -1};
    picoql_limits_fill_defaults(&server->options.engine.limits);
    picoql_hold_init(&server->hold, &server->options);
    pthread_mutex_init(&server->host_mutex, NULL);
    pthread_mutex_init(&server->peers_mutex, NULL);
    if (options->listener) {
        server->listener = options->listener;
        if (start_thread(server)) return server;
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot serve on descriptor %d: %s", options->listener,
                    strerror(errno));
    } else if (!options->socket_path) {
        return server;
    } else if (picoql_socket_address(options->socket_path, &server->address, error)) {
        if (listen_on_socket(server) && start_thread(server)) return server;
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot listen on %s: %s", options->socket_path,
                    strerror(errno));
    }
    picoql_server_stop(server);
    return NULL;
}

void picoql_server_stop(struct picoql_server *server) {
    if (!server) return;
    if (server->bound) unlink(server->address.sun_path);
    if (server->running) {
        eventfd_write(server->stop_event, 1);
        pthread_join(server->thread, NULL);
    }
    if (server->listener >= 0) close(server->listener);
    if (server->stop_event >= 0) close(server->stop_event);
    pthread_mutex_destroy(&server->host_mutex);
    pthread_mutex_destroy(&server->peers_mutex);
    picoql_hold_deinit(&server->hold);
    free(server);
}

pid_t picoql_server_fork(struct picoql_server *server) {
    pthread_mutex_lock(&server->peers_mutex);
    bool is_busy = tend_peers(server) > 0;
    pid_t pid = is_busy ? -1 : fork();
    pthread_mutex_unlock(&server->peers_mutex);
    if (is_busy) errno = EBUSY;
    if (pid != 0) return pid;
    server->bound = server->running = false;
    picoql_server_stop(server);
    return 0;
}

bool picoql_server_hold(struct picoql_server *server, struct picoql_error *error) {
    struct picoql_run run = {0};
    picoql_run_begin(&run, INFINITY, SIZE_MAX);
    run.needs_full_hold = true;
    pthread_mutex_lock(&server->host_mutex);
    bool ok = server->host_holds > 0 || picoql_hold_enter(&server->hold, &run, &server->host_ticket);
    server->host_holds += ok;
    pthread_mutex_unlock(&server->host_mutex);
    if (!ok) *error = run.error;
    return ok;
}

void picoql_server_release(struct picoql_server *server) {
    pthread_mutex_lock(&server->host_mutex);
    if (--server->host_holds == 0) picoql_hold_leave(&server->hold, server->host_ticket);
    pthread_mutex_unlock(&server->host_mutex);
}

bool picoql_server_query(struct picoql_server *server, const struct picoql_query *query,
                         struct picoql_result *result, struct picoql_error *error) {
    struct picoql_connection connection;
    picoql_connection_init(&connection, &server->hold);
    bool ok = picoql_connection_query(&connection, query, result, error);
    picoql_connection_deinit(&connection);
    return ok;
}

bool picoql_server_query_integer(struct picoql_server *server, const char *sql, int64_t *value,
                                 struct picoql_error *error) {
    struct picoql_result result;
    if (!picoql_server_query(server, &(struct picoql_query){.sql = sql}, &result, error)) return false;
    struct picoql_value first = result.row_count ? result.values[0] : picoql_null();
    picoql_result_deinit(&result);
    if (first.type == PICOQL_REAL && first.real >= -0x1p63 && first.real < 0x1p63)
        first = picoql_integer((int64_t)first.real);
    if (first.type != PICOQL_INTEGER)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "the statement gave no integer");
    *value = first.integer;
    return true;
}
