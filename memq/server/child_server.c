#include "memq/server/child_server.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/server/output/monitor.h"
#include "memq/server/program/arena_map.h"
#include "memq/server/program/fd_message.h"
#include "memq/server/program/hold.h"
#include "memq/server/service/background.h"
#include "memq/server/service/service.h"

static bool shares_namespace(pid_t pid, const char *kind) {
    char own_path[32], path[32];
    snprintf(own_path, sizeof own_path, "/proc/self/ns/%s", kind);
    snprintf(path, sizeof path, "/proc/%d/ns/%s", pid, kind);
    struct stat own, other;
    return stat(own_path, &own) == 0 && stat(path, &other) == 0 && own.st_ino == other.st_ino;
}

// The child's pid and paths must mean the same here, and its server may have no rights that it lacks.
static bool may_serve(int offer) {
    struct ucred child;
    return !monitor_is_needed() &&
           getsockopt(offer, SOL_SOCKET, SO_PEERCRED, &child, &(socklen_t){sizeof child}) == 0 &&
           child.uid == geteuid() && child.gid == getegid() && shares_namespace(child.pid, "pid") &&
           shares_namespace(child.pid, "mnt");
}

// The process in the middle leaves the new server an orphan, whose end this one need not wait for.
static enum child_server fork_twice(void) {
    background_freeze();
    pid_t middle = picoql_server_fork(service.server);
    background_thaw();
    if (middle == 0) {
        pid_t pid = fork();
        if (pid != 0) _exit(pid < 0);
        return CHILD_SERVER_IS_THIS;
    }
    int status;
    return middle > 0 && waitpid(middle, &status, 0) == middle && status == 0 ? CHILD_SERVER_FORKED
                                                                              : CHILD_SERVER_NONE;
}

static void leave_parent(void) {
    setsid();
    for (int fd = STDERR_FILENO; fd < SERVER_FD_END; fd++) dup2(STDIN_FILENO, fd);
    service_forget();
    arena_map_forget();
    hold_forget();
}

static void take_descriptors(int offer) {
    uint32_t present = 0;
    struct ancillary sent;
    if (fd_message_receive(offer, &present, sizeof present, &sent) <= 0) _exit(0);
    ancillary_arrange(&sent, present);
    ancillary_close(&sent);
}

enum child_server child_server_fork(int offer) {
    if (offer < 0) return CHILD_SERVER_NONE;
    hold_prepare(NULL);  // Or both servers would read those names.
    enum child_server outcome = may_serve(offer) ? fork_twice() : CHILD_SERVER_NONE;
    if (outcome == CHILD_SERVER_FORKED) send(offer, "", 1, MSG_NOSIGNAL);
    if (outcome == CHILD_SERVER_IS_THIS) {
        leave_parent();
        take_descriptors(offer);
    }
    close(offer);
    return outcome;
}
