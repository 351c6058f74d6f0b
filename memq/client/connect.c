#include "memq/client/connect.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/progress.h"
#include "memq/common/profile_format.h"
#include "memq/common/runtime_dir.h"
#include "memq/common/sql_functions.h"
#include "picoql/extension.h"

static struct picoql_table *refuse_instances(void *context, const char *type, struct picoql_error *error) {
    (void)context, (void)type;
    picoql_fail(error, PICOQL_ERROR_UNAVAILABLE, "instances" NEEDS_PROGRAM);
    return NULL;
}

static const struct picoql_maker makers[] = {{.name = "instances", .make = refuse_instances}, {0}};
#include "picoql/json.h"

// A query on a file holds up nobody, and Ctrl-C ends it.
enum { FILE_STATEMENT_SECONDS = 24 * 60 * 60 };

static const struct picoql_session_options session_options = {
    .engine = {.limits = {.statement_seconds = FILE_STATEMENT_SECONDS},
               .format = PROFILE_FILE_FORMAT,
               .add_functions = sql_functions_register,
               .makers = makers},
    .progress = {.report = progress_note},
};

const char *reply_text(json_t *reply, const char *name) {
    struct picoql_value value;
    bool is_text = picoql_value_from_json(json_object_get(reply, name), &value) && value.type == PICOQL_TEXT;
    return is_text ? value.bytes : NULL;
}

struct picoql_session *connect_to_file(const char *path, struct picoql_error *error) {
    return picoql_session_open(path, &session_options, error);
}

static struct picoql_session *connect_to_path(const char *path, struct picoql_error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        fail_on_file(error, "open", path);
        return NULL;
    }
    if (S_ISSOCK(status.st_mode)) return picoql_session_connect(path, &session_options, error);
    return connect_to_file(path, error);
}

static const char *only_socket(const struct runtime_entry *entries, size_t count,
                               struct picoql_error *error) {
    if (count && entries[0].pid == entries[count - 1].pid) return entries[count - 1].path;
    if (count)
        picoql_fail(error, PICOQL_ERROR_FAILED, "%zu analyses are running; name one of the pids in `memq ps`",
                    count);
    else
        picoql_fail(error, PICOQL_ERROR_FAILED,
                    "no analysis is running; start one with `memq run`, or name a profile");
    return NULL;
}

static bool status_has(long long pid, const char *line) {
    char *path = new_text("/proc/%lld/status", pid), *status = read_text(path, &(struct picoql_error){0});
    bool has = status && strstr(status, line);
    free(status);
    free(path);
    return has;
}

// After `memq run ./app &`, the pid that the shell gives is that of the program's parent.
static bool is_run_by(const struct runtime_entry *entry, long long pid) {
    char *parent = new_text("\nPPid:\t%lld\n", pid);
    bool is_child = status_has(entry->pid, parent) && status_has(pid, "Name:\tmemq\n");
    free(parent);
    return is_child;
}

static const char *path_of_pid(const char *pid, const struct runtime_entry *entries, size_t count,
                               struct picoql_error *error) {
    for (size_t i = count; i-- > 0;)
        if (entries[i].pid == strtoll(pid, NULL, 10)) return entries[i].path;
    if (access(pid, F_OK) == 0) return pid;
    for (size_t i = count; i-- > 0;)
        if (is_run_by(&entries[i], strtoll(pid, NULL, 10))) return entries[i].path;

    char *profile = new_text("memq.out.%s", pid);
    if (access(profile, F_OK) == 0)
        picoql_fail(error, PICOQL_ERROR_FAILED,
                    "no running analysis has pid %s; did you mean its profile, %s?", pid, profile);
    else
        picoql_fail(error, PICOQL_ERROR_FAILED, "no running analysis has pid %s; `memq ps` lists them", pid);
    free(profile);
    return NULL;
}

struct picoql_session *connect_to(const char *name, struct picoql_error *error) {
    if (name && (!*name || name[strspn(name, "0123456789")])) return connect_to_path(name, error);

    struct runtime_entry *entries;
    size_t count;
    char *message;
    if (!runtime_dir_list(&entries, &count, &message)) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s", message);
        sqlite3_free(message);
        return NULL;
    }
    const char *path = name ? path_of_pid(name, entries, count, error) : only_socket(entries, count, error);
    struct picoql_session *session = path ? connect_to_path(path, error) : NULL;
    free(entries);
    return session;
}
