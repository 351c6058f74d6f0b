#include "memq/server/output/monitor.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/common/profile_path.h"
#include "memq/server/output/name_lock.h"
#include "memq/server/output/profile_name.h"
#include "memq/server/program/fd_message.h"

enum { CHANNEL_IN_MONITOR = 3, MAX_LEFTOVERS = 2 };

struct outcome {
    char path[PATH_MAX];  // empty after a failure
    struct picoql_error error;
};

static int channel = -1;
static pid_t monitor_pid;
static bool has_dropped;

static bool copy_profile(int from, int to, bool sync, struct picoql_error *error) {
    struct stat file;
    bool is_copied = fstat(from, &file) == 0;
    for (off_t done = 0; is_copied && done < file.st_size;)
        is_copied = sendfile(to, from, &done, file.st_size - done) > 0;
    if (!is_copied || (sync && fsync(to) != 0))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot save the profile: %s", strerror(errno));
    return is_profile(to) || picoql_fail(error, PICOQL_ERROR_FAILED, "the server sent no profile");
}

static void publish(int fd, bool sync, struct outcome *outcome) {
    char draft[PATH_MAX];
    int copy = profile_name_create_draft(draft, &outcome->error);
    if (copy < 0) return;
    bool is_published =
        copy_profile(fd, copy, sync, &outcome->error) && profile_name_publish(draft, &outcome->error);
    close(copy);
    if (!is_published) unlink(draft);
    char *path = is_published ? profile_name_path() : NULL;
    if (path) snprintf(outcome->path, sizeof outcome->path, "%s", path);
    free(path);
}

static void serve(bool has_folder) {
    struct ancillary enclosed;
    for (char sync; fd_message_receive(CHANNEL_IN_MONITOR, &sync, 1, &enclosed) > 0;
         ancillary_close(&enclosed)) {
        struct outcome outcome = {0};
        picoql_fail(&outcome.error, PICOQL_ERROR_FAILED, "cannot save the profile: its folder is gone");
        if (has_folder && enclosed.fd_count) publish(enclosed.fds[0], sync, &outcome);
        send(CHANNEL_IN_MONITOR, &outcome, sizeof outcome, MSG_NOSIGNAL);
    }
}

// The user may own a folder on the way to a leftover, and make its path lead to another file.
static _Noreturn void become_monitor(int end, const char *const *leftovers) {
    struct stat before[MAX_LEFTOVERS] = {0}, after;
    for (size_t i = 0; leftovers[i]; i++) lstat(leftovers[i], &before[i]);
    prctl(PR_SET_NAME, "memq-monitor");
    name_lock_release();
    dup2(end, CHANNEL_IN_MONITOR);
    closefrom(CHANNEL_IN_MONITOR + 1);
    bool has_folder = profile_name_pin();
    send(CHANNEL_IN_MONITOR, "", 1, MSG_NOSIGNAL);
    serve(has_folder);
    for (size_t i = 0; leftovers[i]; i++)
        if (lstat(leftovers[i], &after) == 0 && after.st_dev == before[i].st_dev &&
            after.st_ino == before[i].st_ino)
            unlink(leftovers[i]);
    _exit(0);
}

void monitor_drop_root(uid_t uid, gid_t gid, const char *const *leftovers) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        if ((monitor_pid = fork()) == 0) become_monitor(ends[1], leftovers);
        close(ends[1]);
        channel = ends[0];
        char is_ready;
        TEMP_FAILURE_RETRY(recv(channel, &is_ready, 1, 0));
    }
    // The last call must fail, and would not if the capabilities had stayed.
    if (chdir("/") != 0 || setgroups(0, NULL) != 0 || setresgid(gid, gid, gid) != 0 ||
        setresuid(uid, uid, uid) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0 || setuid(0) == 0)
        _exit(1);
    shared_store(has_dropped, true);
}

bool monitor_is_needed(void) { return shared_load(has_dropped); }

char *monitor_publish(int fd, bool sync, struct picoql_error *error) {
    struct outcome outcome;
    if (!fd_message_send(channel, &(char){sync}, 1, fd) ||
        TEMP_FAILURE_RETRY(recv(channel, &outcome, sizeof outcome, 0)) != sizeof outcome) {
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot save the profile: memq-monitor is gone");
        return NULL;
    }
    *error = outcome.error;
    return *outcome.path ? strdup(outcome.path) : NULL;
}

void monitor_stop(void) {
    if (channel >= 0) close(channel);
    if (monitor_pid > 0) waitpid(monitor_pid, NULL, 0);
}
