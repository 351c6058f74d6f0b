#include "memq/server/ending.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/server/launcher.h"
#include "memq/server/output/name_lock.h"
#include "memq/server/program/hold.h"
#include "memq/server/program/link.h"
#include "memq/server/service/background.h"
#include "memq/server/service/commands.h"
#include "memq/server/service/profile_file.h"
#include "memq/server/service/service.h"
#include "memq/tables/tables.h"
#include "picoql/json.h"

enum { RESCUE_MINUTES = 10 };

bool report_event(const char *event, const char *key, const char *text) {
    json_t *line = json_pack("{ss si so}", "event", event, "server_pid", getpid(), key,
                             picoql_value_to_json(picoql_text(text)));
    if (line && service.socket_path)
        json_object_set_new(line, "socket", picoql_value_to_json(picoql_text(service.socket_path)));
    char *encoded = json_dumps(line, JSON_COMPACT);
    bool is_written = encoded && dprintf(SERVER_FD_STATUS, "%s\n", encoded) > 0;
    free(encoded);
    json_decref(line);
    struct stat status;
    return is_written && fstat(SERVER_FD_STATUS, &status) == 0 && !S_ISCHR(status.st_mode);
}

// The tool is answered last, so that when the program is seen to end, its profile is there, and its socket
// and its hold on the name are not. Takes `text` over.
static void conclude(const struct link_request *last, const char *saved_path, char *text) {
    name_lock_release();
    launcher_reap();
    if (text && !last && !report_event("warning", "message", text)) fprintf(stderr, "memq: %s\n", text);
    if (saved_path)
        report_event("saved", "profile", saved_path);
    else
        report_event("failed", "message", text);
    if (last) link_answer_text(last, saved_path, text);
    sqlite3_free(text);
}

static void wait_for_rescue(void) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    while (sigtimedwait(&endings, NULL, &(struct timespec){0}) > 0)
        continue;  // Those were meant for the program.
    for (int tenths = 0; tenths < RESCUE_MINUTES * 600 && !commands_have_saved(); tenths++)
        if (sigtimedwait(&endings, NULL, &(struct timespec){.tv_nsec = 100000000}) > 0) return;
}

// The program's memory will be gone by the time of the rescue.
static void read_program(void) {
    struct picoql_error ignored;
    if (!picoql_server_hold(service.server, &ignored)) return;
    tables_work_ahead(hold_snapshot());
    picoql_server_release(service.server);
}

static void offer_rescue(const struct link_request *last, const char *failure) {
    read_program();
    commands_have_saved();
    conclude(last, NULL,
             sqlite3_mprintf("%s\nthe profile stays in memory for %d minutes; to keep it: memq save %d FILE",
                             failure, RESCUE_MINUTES, RUN->pid));
    close(SERVER_FD_STATUS);
    wait_for_rescue();
    service_stop();
}

static void save_aside(const struct link_request *last, const char *failure) {
    struct picoql_error error;
    char *path = profile_file_save_aside((struct picoql_save_options){0}, &error);
    service_stop();
    conclude(last, path,
             path ? sqlite3_mprintf("%s\nsaved it as %s instead", failure, path)
                  : sqlite3_mprintf("%s\nthe profile is lost: %s", failure, error.message));
    free(path);
}

static char *describe_save(const char *claimed, bool is_verbose) {
    if (strcmp(claimed, service.profile_path) != 0)
        return sqlite3_mprintf("%s may no longer be replaced, so the profile is %s", claimed,
                               service.profile_path);
    return is_verbose ? sqlite3_mprintf("saved %s", service.profile_path) : NULL;
}

void ending_save(const struct link_request *last, bool is_verbose) {
    if (!last) name_lock_announce_release();
    hold_note_end(!last);
    background_stop();
    struct picoql_error error;
    if (service_save((struct picoql_save_options){0}, &error)) {
        service_stop();
        conclude(last, service.profile_path, describe_save(service.claimed_path, is_verbose));
    } else if (service_is_found_by_pid() && !service.lacked_folder) {  // Or each child's server would wait.
        offer_rescue(last, error.message);
    } else {
        save_aside(last, error.message);
    }
}
