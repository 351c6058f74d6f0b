#include "memq/web/serve.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/messages.h"
#include "memq/web/http.h"

static const struct timespec WATCH_INTERVAL = {.tv_nsec = 50L * 1000 * 1000};

// A faulty --baseline shows now, rather than in the browser.
static bool try_connection(struct pool *pool, struct picoql_error *error) {
    struct target *target = pool_borrow(pool, -1, error);
    if (target) pool_return(pool, target, true);
    return target;
}

static bool serve_until_signal(struct http_server *server, struct picoql_error *error) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    // A blocked signal arrives even if it is ignored, as this one is under nohup.
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);  // The server's threads inherit this.
    if (!http_start(server, error)) return false;

    printf("http://127.0.0.1:%u/?token=%s\n", server->port, server->token.text);
    fflush(stdout);
    if (isatty(STDERR_FILENO)) say("open that address in a browser; Ctrl-C stops the server");
    while (sigtimedwait(&endings, NULL, &WATCH_INTERVAL) < 0) pool_cancel_abandoned(server->api.pool);

    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);  // A second signal need not wait for a save.
    pool_drain(server->api.pool);
    http_stop(server);
    return true;
}

int serve_run(const struct invocation *invocation, const char *const *source_map) {
    size_t port = 0;
    if (!option_count(invocation, "port", &port) || port > UINT16_MAX)
        return usage_error(&web_command, "--port takes a number up to 65535, not '%s'",
                           option_value(invocation, "port"));

    struct http_server server = {.api.source_map = source_map, .port = (uint16_t)port};
    struct picoql_error error;
    server.api.pool = pool_create(invocation->operands[0], &invocation->target, &error);
    if (!server.api.pool) return say_error(&error);
    bool served = try_connection(server.api.pool, &error) && serve_until_signal(&server, &error);
    pool_destroy(server.api.pool);
    return served ? STATUS_OK : say_error(&error);
}
