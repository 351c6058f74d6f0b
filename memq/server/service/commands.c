#include "memq/server/service/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/heap.h"
#include "memq/server/program/hold.h"
#include "memq/server/service/debugging.h"
#include "memq/server/service/profile_file.h"
#include "memq/server/service/service.h"
#include "memq/tables/base/snapshot.h"
#include "memq_config.h"
#include "picoql/json.h"

enum { PIECE_BYTES = 4 << 20 };

struct client {
    int snapshot;  // the descriptor of the one that it is fetching, or 0
};

static bool was_saved;
static void *pause_owner;  // the client with whom the pause ends, if any

bool commands_have_saved(void) { return __atomic_exchange_n(&was_saved, false, __ATOMIC_SEQ_CST); }

static json_t *run_status(const struct picoql_call *call, struct picoql_error *error) {
    (void)call;
    const struct run *run = RUN;
    json_t *status =
        json_pack("{ss si si sI so ss so so sI sI}", "version", PACKAGE_VERSION, "pid", run->pid,
                  "parent_pid", run->parent_pid, "uid", (json_int_t)geteuid(), "command",
                  picoql_value_to_json(picoql_text(run->command)), "state", run_state_name(hold_state()),
                  "profile", picoql_value_to_json(picoql_text(shared_load(service.profile_path))),
                  "instructions", run_is_native() ? json_null() : json_integer((json_int_t)NOW->clock),
                  "duration", (json_int_t)NOW->clock, "live_bytes", (json_int_t)HEAP->live_bytes);
    if (!status) picoql_fail(error, PICOQL_ERROR_FAILED, "the server is out of memory");
    return status;
}

// The hold waits until the program has come to rest.
static json_t *run_pause(const struct picoql_call *call, struct picoql_error *error) {
    bool keep = json_is_true(json_object_get(call->arguments, "keep"));
    if (hold_set_paused(true) || keep) shared_store(pause_owner, keep ? NULL : call->client);
    if (!picoql_server_hold(call->server, error)) return NULL;
    picoql_server_release(call->server);
    return json_object();
}

static json_t *run_resume(const struct picoql_call *call, struct picoql_error *error) {
    (void)call, (void)error;
    shared_store(pause_owner, NULL);
    return json_pack("{sb}", "was_paused", hold_set_paused(false));
}

// The tool reads its mail before the program goes on from the hold.
static json_t *run_collect(const struct picoql_call *call, struct picoql_error *error) {
    const json_t *is_on = json_object_get(call->arguments, "on");
    if (run_is_native()) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "counting needs a run without --native");
        return NULL;
    }
    if (!json_is_boolean(is_on)) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "collect needs \"on\", which is true or false");
        return NULL;
    }
    if (!picoql_server_hold(call->server, error)) return NULL;
    mailbox_post(&RUN->mailbox, MAIL_COLLECT, json_is_true(is_on));
    picoql_server_release(call->server);
    return json_object();
}

static void drop_snapshot(const struct client *client) {
    if (client->snapshot) close(client->snapshot);
}

static void on_disconnect(void *context, void *client) {
    (void)context;
    drop_snapshot(client);
    if (__atomic_compare_exchange_n(&pause_owner, &client, NULL, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        hold_set_paused(false);
}

static json_t *run_save(const struct picoql_call *call, struct picoql_error *error) {
    struct picoql_value path;
    if (!picoql_value_from_json(json_object_get(call->arguments, "path"), &path) ||
        path.type != PICOQL_TEXT) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "save needs a \"path\"");
        return NULL;
    }
    if (!profile_file_save(path.bytes, (struct picoql_save_options){.progress = call->progress}, error))
        return NULL;
    if (!json_is_true(json_object_get(call->arguments, "temporary"))) shared_store(was_saved, true);
    return json_object();
}

static json_t *read_piece(int fd, off_t offset, struct picoql_error *error) {
    char *bytes = malloc(PIECE_BYTES);
    ssize_t size = bytes ? pread(fd, bytes, PIECE_BYTES, offset) : -1;
    json_t *piece = size < 0 ? NULL
                             : json_pack("{so sI}", "bytes", picoql_value_to_json(picoql_blob(bytes, size)),
                                         "size", (json_int_t)lseek(fd, 0, SEEK_END));
    if (!piece) picoql_fail(error, PICOQL_ERROR_FAILED, "cannot read the snapshot: %s", strerror(errno));
    if (size == 0) shared_store(was_saved, true);
    free(bytes);
    return piece;
}

static json_t *run_fetch(const struct picoql_call *call, struct picoql_error *error) {
    struct client *client = call->client;
    off_t offset = json_integer_value(json_object_get(call->arguments, "offset"));
    if (offset == 0 || !client->snapshot) {
        int fd = profile_file_save_unnamed((struct picoql_save_options){.progress = call->progress}, error);
        if (fd < 0) return NULL;
        drop_snapshot(client);
        client->snapshot = fd;
    }
    return read_piece(client->snapshot, offset, error);
}

void commands_add_to(struct picoql_server_options *options) {
    static const struct picoql_command commands[] = {
        {"status", run_status},     {"pause", run_pause},
        {"resume", run_resume},     {"save", run_save},
        {"fetch", run_fetch},       {"collect", run_collect},
        {"trace", debugging_trace}, {"untrace", debugging_untrace},
        {"gdb", debugging_gdb},     {0}};
    options->commands = commands;
    options->client_size = sizeof(struct client);
    options->disconnect = on_disconnect;
}
