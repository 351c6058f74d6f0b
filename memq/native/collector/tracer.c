#include "memq/native/collector/tracer.h"

#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/native/collector/program.h"
#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"
#include "memq/process/spawn.h"

enum { SOCKET_IN_TRACER = 3, NO_GROUP = 65534 };

// One message, with `*fd` unless that is -1. On receiving, that becomes the one that came, or -1.
static bool transfer(int socket, bool sends, void *bytes, size_t size, int *fd) {
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof *fd)] = {0};
    *(struct cmsghdr *)rights = (struct cmsghdr){CMSG_LEN(sizeof *fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA((struct cmsghdr *)rights), fd, sizeof *fd);
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = sends && *fd < 0 ? 0 : CMSG_LEN(sizeof *fd)};
    if (sends) return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)size;
    ssize_t done = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    *fd = -1;
    if (done >= 0 && message.msg_controllen) memcpy(fd, CMSG_DATA((struct cmsghdr *)rights), sizeof *fd);
    return done == (ssize_t)size;
}

// The tracer's side. It believes nothing that it is sent after the first request.

static struct traced_program {
    int folder, pidfd;
    uint64_t channel_inode;
    struct stat executable;
} traced = {.folder = -1, .pidfd = -1};

// By now the pid may run another program, such as a set-user-ID one. Only ours has the channel.
static bool is_profiled(const struct traced_program *program, int tid) {
    char *path = tid ? host_format("task/%d", tid) : host_format("."),
         *name =
             host_format(" %llu /memfd:memq-channel (deleted)\n", (unsigned long long)program->channel_inode);
    int folder = openat(program->folder, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    char *maps = probes_read_file(folder, "maps", NULL), *end = maps;
    for (const char *each = maps; each && *each; each++)
        if (*each != ' ' || each[1] != ' ') *end++ = *each;
    if (maps) *end = '\0';
    struct stat executable;
    bool is_same = maps && strstr(maps, name) && fstatat(folder, "exe", &executable, 0) == 0 &&
                   executable.st_dev == program->executable.st_dev &&
                   executable.st_ino == program->executable.st_ino;
    kernel_close(&folder);
    free(maps);
    free(name);
    free(path);
    return is_same;
}

// Returns the collector's end of the new tracer's socket. In the new tracer, it sets `*is_new` instead.
static int adopt(int pid, int channel_fd, bool *is_new) {
    char *path = host_format("/proc/%d", pid);
    struct stat channel_file = {0};
    fstat(channel_fd, &channel_file);
    struct traced_program child = {open(path, O_PATH | O_DIRECTORY | O_CLOEXEC),
                                   system_call(pidfd_open, pid, 0), channel_file.st_ino, traced.executable};
    free(path);
    if (traced.folder < 0) fstatat(child.folder, "exe", &child.executable, 0);
    int ends[2] = {-1, -1};
    *is_new = fcntl(channel_fd, F_GET_SEALS) >= 0 && is_profiled(&child, 0) &&
              socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 && fork() == 0;
    if (*is_new) {
        dup2(ends[1], SOCKET_IN_TRACER);
        kernel_close(&ends[0]);
        struct traced_program parent = traced;
        traced = child;
        child = parent;
    }
    kernel_close(&ends[1]);
    kernel_close(&child.folder);
    kernel_close(&child.pidfd);
    return ends[0];
}

// The program is checked afterwards, since it could call exec in between.
static struct probe_result perform_warily(struct probe probe) {
    struct probe_result result = {.fd = -1};
    if (probe.kind == PROBE_STOP && !is_profiled(&traced, probe.tid)) return result;
    result = probes_perform(traced.folder, traced.pidfd, probe);
    bool tells_secrets = result.fd >= 0 || result.registers[REGISTER_SP] || result.thread_pointer ||
                         (probe.kind != PROBE_STATUS && probe.kind != PROBE_RELEASE &&
                          probe.kind != PROBE_STOP && result.outcome == PROBE_DONE);
    if (!tells_secrets || is_profiled(&traced, probe.tid)) return result;
    kernel_close(&result.fd);
    return (struct probe_result){result.outcome, -1, .value = probe.kind == PROBE_LOOK ? result.value : 0};
}

void tracer_main(void) {
    prctl(PR_SET_NAME, TRACER_NAME);
    struct probe probe;
    for (int fd = -1; transfer(SOCKET_IN_TRACER, false, &probe, sizeof probe, &fd);) {
        bool is_new = false;
        struct probe_result result = probe.kind == PROBE_ADOPT
                                         ? (struct probe_result){.fd = adopt(probe.tid, fd, &is_new)}
                                         : perform_warily(probe);
        kernel_close(&fd);
        if (is_new) continue;
        transfer(SOCKET_IN_TRACER, true, &result, sizeof result, &result.fd);
        kernel_close(&result.fd);
        if (traced.folder < 0) break;
    }
    _exit(0);
}

// The collector's side.

static int tracer_fd = -1;
static bool has_dropped;

bool tracer_is_needed(void) { return has_dropped; }

static struct probe_result ask(struct probe probe, int fd) {
    struct probe_result result = {0};
    if (!transfer(tracer_fd, true, &probe, sizeof probe, &fd) ||
        !transfer(tracer_fd, false, &result, sizeof result, &fd))
        return (struct probe_result){.fd = -1};
    result.fd = fd;
    return result;
}

struct probe_result tracer_ask(struct probe probe) {
    return ask(probe, -1);
}

int tracer_adopt(int pid, int channel_fd) { return ask((struct probe){PROBE_ADOPT, pid, 0}, channel_fd).fd; }

void tracer_switch(int socket) {
    kernel_close(&tracer_fd);
    tracer_fd = socket;
}

static void start_tracer(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) return;
    if (fork() == 0) {
        dup2(STDIN_FILENO, STDERR_FILENO);
        dup2(ends[1], SOCKET_IN_TRACER);
        closefrom(SOCKET_IN_TRACER + 1);
        execl("/proc/self/exe", TRACER_NAME, NULL);
        _exit(1);
    }
    close(ends[1]);
    tracer_fd = ends[0];
    tracer_switch(tracer_adopt(RUN->pid, SERVER_FD_ARENA));
}

static void start_launcher(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    const char *pattern = settings_profile_pattern();
    struct link_reply reply =
        link_ask((struct link_request){.verb = LINK_LAUNCHER, .size = strlen(pattern)}, pattern, ends[1]);
    free(reply.body);
    close(ends[1]);
    if (reply.succeeded)
        spawn_use_launcher(ends[0]);
    else
        close(ends[0]);
}

// The server takes the user from whoever tells it. The last call must fail, and would not if the capabilities
// had stayed.
void tracer_follow_user(void) {
    uid_t user = getuid() == 0 ? program_number("status", "\nUid:", 10) : 0;
    if (!user) return;
    gid_t group = program_number("status", "\nGid:", 10);
    if (!group) group = NO_GROUP;
    host_become_independent();
    start_launcher();
    start_tracer();
    if (setgroups(0, NULL) != 0 || setresgid(group, group, group) != 0 || setresuid(user, user, user) != 0 ||
        prctl(PR_SET_DUMPABLE, 0) != 0 || setuid(0) == 0) {
        host_warn("the profile ends here, since memq cannot give up root with the program");
        _exit(1);
    }
    has_dropped = true;
    link_insist(LINK_NEW_USER);
}
