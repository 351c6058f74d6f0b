#include "memq/process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "memq/process/host.h"
#include "memq/process/kernel.h"
#include "memq/recording/link.h"
#include "memq/recording/run/run.h"

static bool is_under_reaper;  // An orphan would be adopted by this process, or by one that forked it.
static int middle_pid, program_pid, launcher_fd = -1;
static int offer_fd = -1, parent_fd = -1;

static void close_from(int first) {
    if (system_call(close_range, first, ~0U) == 0) return;
    struct rlimit limit = {0};
    system_call(getrlimit, RLIMIT_NOFILE, &limit);
    for (uint64_t fd = first; fd < limit.rlim_cur; fd++) system_call(close, fd);
}

static bool is_among(const int fds[SERVER_FD_END], int fd) {
    for (int i = 0; i < SERVER_FD_END; i++)
        if (fds[i] == fd) return true;
    return false;
}

// The server speaks through the recorder. Only after a kill does it need a voice of its own, and a pipe must
// not be kept open for that.
static bool may_keep_stderr(void) {
    struct stat status = {0};
    return system_call(fstat, 2, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISREG(status.st_mode));
}

static void arrange_descriptors(int fds[SERVER_FD_END]) {
    // The program may have used up its descriptors, and this needs room for two more sets.
    for (int fd = 0; fd < 4 * SERVER_FD_END; fd++)
        if (!is_among(fds, fd)) system_call(close, fd);
    int null = system_call(openat, AT_FDCWD, "/dev/null", O_RDWR);
    for (int i = 0; i < SERVER_FD_END; i++)
        fds[i] = system_call(fcntl, fds[i] < 0 ? null : fds[i], F_DUPFD, SERVER_FD_END);
    for (int i = 0; i < SERVER_FD_END; i++) system_call(dup3, fds[i], i);
    close_from(SERVER_FD_END);
}

static void print(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    system_call(write, 2, text, length);
}

// This may be the copy of a process in which another thread held a lock, so it calls nothing but the kernel.
static void explain_failed_exec(const char *path, long error) {
    char digits[4] = "", *first = digits + 3;
    for (long rest = error; rest && first > digits; rest /= 10) *--first = '0' + rest % 10;
    print(path);
    print(error == ENOENT   ? ": No such file or directory"
          : error == EACCES ? ": Permission denied"
                            : ": execve failed");
    print(" (error ");
    print(first);
    print(")\n");
}

static __attribute__((noreturn)) void become_middle(const struct spawn_order *order, int fds[SERVER_FD_END]) {
    system_call(setsid, 0);
    arrange_descriptors(fds);
    if (system_call(clone, SIGCHLD) == 0) {
        const char *arguments[] = {order->path, NULL};
        explain_failed_exec(order->path, -system_call(execve, order->path, arguments, order->environment));
    } else if (is_under_reaper) {
        close_from(0);
        system_call(wait4, -1);
    }
    for (;;) system_call(exit_group, 0);
}

void spawn_note_reaper(void) {
    int is_subreaper = 0;
    if (program_pid) return;  // A collector is meant to adopt its servers.
    system_call(prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
    is_under_reaper |= is_subreaper || system_call(getpid, 0) == 1;
}

void spawn_act_for(int pid) { program_pid = pid; }
void spawn_use_launcher(int fd) { launcher_fd = fd; }
bool spawn_has_launcher(void) { return launcher_fd >= 0; }
void spawn_leave_launcher(void) { kernel_close(&launcher_fd); }

static bool send_descriptors(int socket, const int fds[SERVER_FD_END]) {
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(SERVER_FD_END * sizeof *fds)] = {0};
    _Static_assert(SERVER_FD_END + 22 <= 32, "a pid has 22 bits");
    uint32_t present = (uint32_t)program_pid << SERVER_FD_END, size = CMSG_LEN(0);
    for (int i = 0; i < SERVER_FD_END; i++) {
        if (fds[i] < 0) continue;
        present |= 1U << i;
        __builtin_memcpy(rights + size, &fds[i], sizeof *fds);
        size += sizeof *fds;
    }
    *(struct cmsghdr *)rights = (struct cmsghdr){size, SOL_SOCKET, SCM_RIGHTS};
    struct msghdr message = {.msg_iov = &(struct iovec){&present, sizeof present},
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = size};
    return system_call(sendmsg, socket, &message, MSG_NOSIGNAL) > 0;
}

// A forked server is an orphan at once, and no process could stand between it and a reaper. A collector
// adopts it.
int spawn_open_offer(int parent) {
    int ends[2];
    if ((is_under_reaper && !run_is_native()) || spawn_has_launcher() ||
        system_call(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    offer_fd = ends[0];
    parent_fd = parent;
    return ends[1];
}

void spawn_close_offer(void) { kernel_close(&offer_fd); }

// A stopped server neither takes the offer nor closes it, but the parent answers all the same.
static bool start_by_fork(const int fds[SERVER_FD_END]) {
    if (offer_fd < 0) return false;
    struct pollfd watched[] = {{.fd = offer_fd, .events = POLLIN}, {.fd = parent_fd, .events = POLLIN}};
    while (system_call(ppoll, watched, 2) == -EINTR) continue;
    bool is_started =
        system_call(recvfrom, offer_fd, &(char){0}, 1, MSG_DONTWAIT) == 1 && send_descriptors(offer_fd, fds);
    spawn_close_offer();
    return is_started;
}

static bool start_directly(const struct spawn_order *order, int fds[SERVER_FD_END]) {
    spawn_note_reaper();
    long pid = system_call(clone, 0);  // With no exit signal, wait() passes the child over.
    if (pid == 0) become_middle(order, fds);
    if (pid < 0) {
        host_warn("cannot start its server: clone failed with error %ld; see `ulimit -u`", -pid);
        return false;
    }
    middle_pid = pid;
    if (!is_under_reaper) spawn_reap();
    return true;
}

// The descriptors for the other side, with `link` as its end of the link.
static void list_descriptors(const struct spawn_order *order, int link, int fds[SERVER_FD_END]) {
    fds[0] = fds[1] = -1;
    fds[2] = order->log_fd;
    fds[SERVER_FD_LINK] = link;
    fds[SERVER_FD_ARENA] = order->shared_fd;
    fds[SERVER_FD_STATUS] = order->status_fd;
    fds[SERVER_FD_STDERR] = may_keep_stderr() ? 2 : -1;
    fds[SERVER_FD_MEMORY] = host_open_of_program("mem");
    fds[SERVER_FD_MAPS] = host_open_of_program("maps");
    fds[SERVER_FD_PAGEMAP] = host_open_of_program("pagemap");
    // A leak scan that had the memory but not its map would give wrong answers.
    if (fds[SERVER_FD_MAPS] < 0) kernel_close(&fds[SERVER_FD_MEMORY]);
}

static void close_program_files(int fds[SERVER_FD_END]) {
    for (int i = SERVER_FD_MEMORY; i < SERVER_FD_END; i++) kernel_close(&fds[i]);
}

int spawn(const struct spawn_order *order) {
    int ends[2] = {-1, -1}, fds[SERVER_FD_END];
    long result = system_call(socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    if (result < 0) {
        host_warn("cannot start its server: socketpair failed with error %ld; see `ulimit -n`", -result);
        return -1;
    }
    list_descriptors(order, ends[1], fds);
    bool is_started = start_by_fork(fds) || (spawn_has_launcher() && send_descriptors(launcher_fd, fds)) ||
                      start_directly(order, fds);
    system_call(close, ends[1]);
    close_program_files(fds);
    if (!is_started) kernel_close(&ends[0]);
    return ends[0];
}

bool spawn_send_descriptors(int socket, int shared_fd) {
    int fds[SERVER_FD_END];
    list_descriptors(&(struct spawn_order){.shared_fd = shared_fd, .status_fd = -1, .log_fd = -1}, -1, fds);
    bool is_sent = send_descriptors(socket, fds);
    close_program_files(fds);
    return is_sent;
}

void spawn_reap(void) {
    if (middle_pid) system_call(wait4, middle_pid, NULL, __WALL);
    middle_pid = 0;
}
