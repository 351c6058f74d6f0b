#include "memq/client/connect.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "memq/client/files.h"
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

struct picoql_session *connect_to(const char *name, struct picoql_error *error) {
    char *message = NULL, *path = runtime_dir_resolve(name, &message);
    struct picoql_session *session = path ? connect_to_path(path, error) : NULL;
    if (!path) picoql_fail(error, PICOQL_ERROR_FAILED, "%s", message ? message : "out of memory");
    sqlite3_free(message);
    sqlite3_free(path);
    return session;
}
