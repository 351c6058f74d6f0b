#include "memq/server/service/service.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/profile_format.h"
#include "memq/common/runtime_dir.h"
#include "memq/common/sql_functions.h"
#include "memq/server/output/monitor.h"
#include "memq/server/output/name_lock.h"
#include "memq/server/program/hold.h"
#include "memq/server/service/commands.h"
#include "memq/server/service/profile_file.h"
#include "memq/tables/data/live.h"
#include "memq/tables/resident/areas.h"
#include "memq/tables/tables.h"
#include "sql/embedded.h"

enum { NO_GROUP = 65534 };

struct service service;

static struct runtime_entry entry;
static bool entry_is_link, is_listening_ahead, is_forked;
static int listener;
static pthread_mutex_t saving = PTHREAD_MUTEX_INITIALIZER;

bool service_claim_name(const struct name_request *request, sqlite3_str *message) {
    struct picoql_error error;
    if (profile_file_is_discarded(request->name))
        return (service.profile_path = service.claimed_path = "/dev/null");
    service.lacked_folder = !profile_name_claim(request, &error);
    if (service.lacked_folder && request->is_first) {
        sqlite3_str_appendf(message, "%s\n", error.message);
        return false;
    }
    service.profile_path = service.claimed_path = profile_name_path();
    if (request->is_first && profile_name_is_numbered())
        sqlite3_str_appendf(message, "a running analysis has %s, so this profile will be %s\n", request->name,
                            service.profile_path);
    if (!profile_name_clear_earlier_run())
        sqlite3_str_appendf(message,
                            "an earlier run is still going, so its profiles %s.N stay beside this run's\n",
                            request->name);
    return service.profile_path;
}

// A path that is replaced is not freed, since a client may be reading it.
bool service_save(struct picoql_save_options options, struct picoql_error *error) {
    if (profile_file_is_discarded(service.claimed_path)) return true;
    pthread_mutex_lock(&saving);
    char *path = profile_file_save_own(options, error);
    bool is_saved = path;
    if (path && strcmp(path, service.profile_path) != 0)
        shared_store(service.profile_path, path);
    else
        free(path);
    pthread_mutex_unlock(&saving);
    return is_saved;
}

static bool name_entry(pid_t pid, const char *consequence, sqlite3_str *message) {
    char *problem = NULL;
    bool has_entry = runtime_dir_new_entry(pid, !is_forked, &entry, &problem);
    if (!has_entry) sqlite3_str_appendf(message, "%s: %s\n", consequence, problem);
    sqlite3_free(problem);
    return has_entry;
}

void service_listen(pid_t pid, sqlite3_str *message) {
    is_listening_ahead = true;
    if (!name_entry(pid, "no live queries", message)) return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, entry.path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
        bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0) {
        listener = fd;
        service.socket_path = entry.path;
        return;
    }
    sqlite3_str_appendf(message, "no live queries: cannot listen on %s: %s\n", entry.path, strerror(errno));
    close(fd);
}

static bool serve_on(const char *socket_path, struct picoql_error *error) {
    struct picoql_server_options options = {
        .schema = service.schema,
        .socket_path = socket_path,
        .listener = listener,
        .engine = {.format = PROFILE_FILE_FORMAT,
                   .add_functions = sql_functions_register,
                   .context = hold_snapshot(),
                   .functions = live_functions,
                   .makers = live_makers},
        .prepare = hold_prepare,
        .hold = hold_take,
        .release = hold_release,
        .hold_lightly = run_is_native() ? hold_take_lightly : NULL,
    };
    commands_add_to(&options);
    service.server = picoql_server_start(&options, error);
    if (service.server && socket_path) service.socket_path = socket_path;
    return service.server;
}

static bool serve(sqlite3_str *message, struct picoql_error *error) {
    if (is_listening_ahead) return serve_on(NULL, error);
    const char *chosen = RUN->settings.socket_path;
    bool has_entry =
        name_entry(RUN->pid, chosen ? "`memq ps` will not show this process" : "no live queries", message);
    if (chosen) {
        if (!serve_on(chosen, error)) return false;
        entry_is_link = has_entry && symlink(chosen, entry.path) == 0;
        return true;
    }
    if (has_entry && serve_on(entry.path, error)) return true;
    if (has_entry) sqlite3_str_appendf(message, "no live queries: %s\n", error->message);
    return serve_on(NULL, error);
}

bool service_start(sqlite3_str *message) {
    areas_open();
    struct picoql_error error;
    if (!service.schema)
        service.schema = tables_create_schema(tables_at, sql_outline, hold_snapshot(), &error);
    bool is_started = service.schema && serve(message, &error);
    if (!is_started) sqlite3_str_appendf(message, "%s\n", error.message);
    return is_started;
}

// The monitor has no arena, in which the socket's path may lie. A program that still has root's group may
// give it up later, when the server no longer could.
void service_follow_user(const struct ucred *program) {
    if (geteuid() != 0 || program->uid == 0 || program->uid == getuid()) return;
    char *socket_path = service.socket_path ? strdup(service.socket_path) : NULL;
    pthread_mutex_lock(&saving);
    monitor_drop_root(program->uid, program->gid ? program->gid : NO_GROUP,
                      (const char *[]){socket_path, entry_is_link ? entry.path : NULL, NULL});
    pthread_mutex_unlock(&saving);
    free(socket_path);
}

bool service_is_found_by_pid(void) {
    struct stat status;
    return service.socket_path && stat(entry.path, &status) == 0 && S_ISSOCK(status.st_mode);
}

void service_forget(void) {
    name_lock_release();
    service = (struct service){.schema = service.schema};
    entry_is_link = is_listening_ahead = false;
    listener = 0;
    is_forked = true;
}

void service_stop(void) {
    if (entry_is_link || listener) unlink(entry.path);
    picoql_server_stop(service.server);
    monitor_stop();
    if (!is_forked) picoql_schema_destroy(service.schema);  // That would copy its pages, only to free them.
}
