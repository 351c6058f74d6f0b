#include "memq/sqlite/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/runtime_dir.h"
#include "picoql/base/base.h"
#include "picoql/base/result.h"
#include "picoql/net/protocol.h"
#include "picoql/net/remote.h"

enum { SILENCE_SECONDS = 10 };

struct program {
    int references;
    sqlite3 *db;
    char *socket, *profile;
    int64_t pid;
    bool has_ended;  // Its socket's name may since have passed to another program.
    struct link *spare;
};

struct link {
    struct program *program;
    struct picoql_remote remote;
    atomic_bool is_cancelled;
    pid_t owner;  // A forked client must not talk on its parent's socket.
};

// Before sqlite3_is_interrupted() came in 3.41, only a new statement could tell.
static void notice_interrupt(void *context, const char *task, uint64_t done, uint64_t total) {
    (void)task, (void)done, (void)total;
    struct link *link = context;
    if (sqlite3_exec(link->program->db, "SELECT 1", NULL, NULL, NULL) == SQLITE_INTERRUPT)
        link->is_cancelled = true;
}

static bool explain_end(struct program *program, struct picoql_error *error) {
    if (error->kind != PICOQL_ERROR_GONE || !program->pid) return false;
    program->has_ended = true;
    bool is_saved = program->profile && access(program->profile, F_OK) == 0;
    return picoql_fail(error, PICOQL_ERROR_GONE, "the program with pid %" PRId64 " has ended%s%s",
                       program->pid, is_saved ? "; its profile is " : "", is_saved ? program->profile : "");
}

static void close_link(struct link *link) {
    if (link) picoql_wire_close(&link->remote.wire);
    free(link);
}

static struct link *open_link(struct program *program, struct picoql_error *error) {
    struct link *link = calloc(1, sizeof *link);
    if (!link) return picoql_out_of_memory(error), NULL;
    link->program = program;
    link->owner = getpid();
    link->remote = (struct picoql_remote){.progress = {notice_interrupt, link},
                                          .silence_seconds = SILENCE_SECONDS,
                                          .cancelled = &link->is_cancelled};
    if (picoql_remote_connect(&link->remote, program->socket, error)) return link;
    close_link(link);
    explain_end(program, error);
    return NULL;
}

struct link *link_take(struct program *program, struct picoql_error *error) {
    if (!program) {
        picoql_fail(error, PICOQL_ERROR_UNAVAILABLE,
                    "variables and memory can be read only in a running program; call memq_connect() first");
        return NULL;
    }
    if (program->has_ended) {
        error->kind = PICOQL_ERROR_GONE;
        explain_end(program, error);
        return NULL;
    }
    struct link *link = program->spare;
    program->spare = NULL;
    if (!link || link->owner != getpid()) {
        close_link(link);
        link = open_link(program, error);
    }
    program->references += link != NULL;
    return link;
}

void link_give_back(struct link *link) {
    struct program *program = link->program;
    if (program->spare || link->remote.wire.fd < 0)
        close_link(link);
    else
        program->spare = link;
    program_close(program);
}

bool link_query(struct link *link, const struct picoql_query *query, struct picoql_result *result,
                struct picoql_error *error) {
    if (link->owner != getpid())
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "this statement began in another process, before a fork");
    struct picoql_collector collector;
    struct picoql_sink sink = result ? picoql_collect(&collector, SIZE_MAX, result) : (struct picoql_sink){0};
    link->is_cancelled = false;
    json_t *done = picoql_remote_ask(&link->remote, picoql_query_to_json(query), &sink, error);
    bool ok = done || explain_end(link->program, error);
    json_decref(done);
    return result ? picoql_collect_finish(&collector, ok, error) : ok;
}

static char *find_socket(const char *target, struct picoql_error *error) {
    char *message = NULL, *path = runtime_dir_resolve(target, &message);
    struct stat status;
    if (path && stat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s is no running program; open or ATTACH a profile", path);
    else if (path)
        return path;
    else
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s", message ? message : "out of memory");
    sqlite3_free(message);
    sqlite3_free(path);
    return NULL;
}

static bool read_status(struct program *program, struct picoql_error *error) {
    json_t *status = picoql_remote_ask(&program->spare->remote, json_pack("{ss}", "command", "status"),
                                       &(struct picoql_sink){0}, error);
    if (!status) return false;
    const char *profile = picoql_text_from_json(json_object_get(status, "profile"));
    if (profile && strcmp(profile, "/dev/null") != 0) program->profile = sqlite3_mprintf("%s", profile);
    program->pid = json_integer_value(json_object_get(status, "pid"));
    json_decref(status);
    return true;
}

struct program *program_open(const char *target, sqlite3 *db, struct picoql_error *error) {
    struct program *program = malloc(sizeof *program);
    if (!program) return picoql_out_of_memory(error), NULL;
    *program = (struct program){.references = 1, .db = db, .socket = find_socket(target, error)};
    if (program->socket) program->spare = open_link(program, error);
    if (program->spare && read_status(program, error)) return program;
    program_close(program);
    return NULL;
}

void program_close(struct program *program) {
    if (!program || --program->references) return;
    close_link(program->spare);
    sqlite3_free(program->socket);
    sqlite3_free(program->profile);
    free(program);
}

int64_t program_pid(const struct program *program) { return program->pid; }
