#include <sqlite3.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/common/runtime_dir.h"
#include "picoql/json.h"

// A box leaves out the last two, to fit a terminal.
static const char *columns[] = {"pid",        "parent_pid", "state",   "instructions",
                                "live_bytes", "command",    "profile", "socket"};

static const struct picoql_session_options short_timeout = {.silence_seconds = 2};

// NULL when the analysis has ended since it was listed.
static json_t *status_of(const struct runtime_entry *entry) {
    struct picoql_error error;
    struct picoql_session *session = picoql_session_connect(entry->path, &short_timeout, &error);
    json_t *status = session ? picoql_session_command(session, "status", NULL, &error) : NULL;
    if (session) picoql_session_close(session);
    if (!status && error.kind == PICOQL_ERROR_GONE) return NULL;
    if (!status) status = allocated(json_pack("{si ss}", "pid", entry->pid, "state", "unresponsive"));
    json_object_set_new(status, "socket", picoql_value_to_json(picoql_text(entry->path)));
    return status;
}

static int print_statuses(json_t *statuses, enum picoql_mode mode) {
    size_t width = COUNT_OF(columns) - (mode == PICOQL_MODE_BOX ? 2 : 0), count = json_array_size(statuses);
    if (!count && mode == PICOQL_MODE_BOX) say("no analysis is running");
    struct picoql_value *values = new_array(count * width, sizeof *values);
    for (size_t i = 0; i < count * width; i++) {
        json_t *member = json_object_get(json_array_get(statuses, i / width), columns[i % width]);
        if (!picoql_value_from_json(member, &values[i])) values[i] = picoql_null();
    }
    struct picoql_result table = {
        .column_count = (int)width, .names = columns, .row_count = count, .values = values};
    struct picoql_error error;
    int status = picoql_print_result(stdout, mode, &table, &error) ? STATUS_OK : say_error(&error);
    free(values);
    return status;
}

static int run(const struct invocation *invocation) {
    struct runtime_entry *entries;
    size_t count;
    char *message;
    if (!runtime_dir_list(&entries, &count, &message)) {
        say("%s", message);
        sqlite3_free(message);
        return STATUS_ERROR;
    }
    json_t *statuses = allocated(json_array());
    for (size_t i = 0; i < count; i++) {
        json_t *status = status_of(&entries[i]);
        if (status) json_array_append_new(statuses, status);
    }
    free(entries);
    int status = print_statuses(statuses, invocation->mode);
    json_decref(statuses);
    return status;
}

const struct command ps_command = {
    .name = "ps",
    .summary = "List your running analyses",
    .usage = "[FORMAT]",
    .description = "Lists the programs that you are running under memq, without holding them.\n"
                   "Every format but --box also gives each one's profile and socket.",
    .examples = "  memq ps\n"
                "  memq ps --json\n",
    .prints_rows = true,
    .run = run,
};
