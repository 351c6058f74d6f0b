#include "memq/tool/process/spawn.h"

#include "memq/recording/link.h"
#include "memq/tool/process/arena_file.h"
#include "memq/tool/process/server_environment.h"
#include "memq/tool/valgrind/kernel.h"

static HChar *server_path;
static bool is_under_reaper;  // An orphan would be adopted by this process, or by one that forked it.
static int middle_pid, launcher_fd = -1;

void spawn_init(void) {
    const HChar *directory = *VG_(libdir) == '/' ? "" : VG_(get_startup_wd)();
    server_path = VG_(malloc)("memq.spawn", VKI_PATH_MAX);
    VG_(snprintf)
    (server_path, VKI_PATH_MAX, "%s%s%s/memq-server", directory, *directory ? "/" : "", VG_(libdir));
}

static void close_from(int first) {
    if (system_call(close_range, first, ~0U) == 0) return;
    struct vki_rlimit limit;
    system_call(getrlimit, VKI_RLIMIT_NOFILE, &limit);
    for (uint64_t fd = first; fd < limit.rlim_cur; fd++) system_call(close, fd);
}

static bool is_among(const int fds[SERVER_FD_END], int fd) {
    for (int i = 0; i < SERVER_FD_END; i++)
        if (fds[i] == fd) return true;
    return false;
}

// The server speaks through the tool. Only after a kill does it need a voice of its own, and a pipe must not
// be kept open for that.
static bool may_keep_stderr(void) {
    struct vg_stat status;
    return VG_(fstat)(2, &status) == 0 && (VKI_S_ISCHR(status.mode) || VKI_S_ISREG(status.mode));
}

static void arrange_descriptors(int fds[SERVER_FD_END]) {
    // The program may have used up its descriptors, and this needs room for two more sets.
    for (int fd = 0; fd < 4 * SERVER_FD_END; fd++)
        if (!is_among(fds, fd)) system_call(close, fd);
    int null = system_call(openat, VKI_AT_FDCWD, "/dev/null", VKI_O_RDWR);
    for (int i = 0; i < SERVER_FD_END; i++)
        fds[i] = system_call(fcntl, fds[i] < 0 ? null : fds[i], VKI_F_DUPFD, SERVER_FD_END);
    for (int i = 0; i < SERVER_FD_END; i++) system_call(dup3, fds[i], i);
    close_from(SERVER_FD_END);
}

static __attribute__((noreturn)) void become_middle(int fds[SERVER_FD_END]) {
    system_call(setsid, 0);
    arrange_descriptors(fds);
    if (system_call(clone, VKI_SIGCHLD) == 0) {
        const HChar *arguments[] = {server_path, NULL};
        long error = -system_call(execve, server_path, arguments, server_environment());
        static HChar text[VKI_PATH_MAX];
        const HChar *cause = error == VKI_ENOENT   ? "No such file or directory"
                             : error == VKI_EACCES ? "Permission denied"
                                                   : "execve failed";
        VG_(write)
        (2, text, VG_(snprintf)(text, sizeof text, "%s: %s (error %ld)", server_path, cause, error));
    } else if (is_under_reaper) {
        close_from(0);
        system_call(wait4, -1);
    }
    for (;;) system_call(exit_group, 0);
}

void spawn_note_reaper(void) {
    int is_subreaper = 0;
    system_call(prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
    is_under_reaper |= is_subreaper || VG_(getpid)() == 1;
}

static int open_own(const HChar *path) { return system_call(openat, VKI_AT_FDCWD, path, VKI_O_RDONLY); }

void spawn_use_launcher(int fd) { launcher_fd = fd; }
bool spawn_has_launcher(void) { return launcher_fd >= 0; }
void spawn_leave_launcher(void) { kernel_close(&launcher_fd); }

static bool ask_launcher(const int fds[SERVER_FD_END]) {
    struct {
        struct vki_cmsghdr header;
        int fds[SERVER_FD_END];
    } rights = {.header = {sizeof rights.header, VKI_SOL_SOCKET, VKI_SCM_RIGHTS}};
    uint32_t present = 0;
    for (int i = 0, count = 0; i < SERVER_FD_END; i++) {
        if (fds[i] < 0) continue;
        present |= 1U << i;
        rights.fds[count++] = fds[i];
        rights.header.cmsg_len += sizeof *fds;
    }
    struct vki_msghdr message = {.msg_iov = &(struct vki_iovec){&present, sizeof present},
                                 .msg_iovlen = 1,
                                 .msg_control = &rights,
                                 .msg_controllen = rights.header.cmsg_len};
    return system_call(sendmsg, launcher_fd, &message, VKI_MSG_NOSIGNAL) > 0;
}

static bool start_directly(int fds[SERVER_FD_END]) {
    spawn_note_reaper();
    long pid = system_call(clone, 0);  // With no exit signal, wait() passes the child over.
    if (pid == 0) become_middle(fds);
    if (pid < 0) {
        warn("cannot start its server: clone failed with error %ld; see `ulimit -u`", -pid);
        return false;
    }
    middle_pid = pid;
    if (!is_under_reaper) spawn_reap();
    return true;
}

int spawn_server(int status_fd, int log_fd) {
    int ends[2];
    long result = system_call(socketpair, VKI_AF_UNIX, VKI_SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    if (result < 0) {
        warn("cannot start its server: socketpair failed with error %ld; see `ulimit -n`", -result);
        return -1;
    }
    int fds[SERVER_FD_END] = {
        -1,
        -1,
        log_fd,
        [SERVER_FD_LINK] = ends[1],
        [SERVER_FD_ARENA] = arena_file_fd(),
        [SERVER_FD_STATUS] = status_fd,
        [SERVER_FD_STDERR] = may_keep_stderr() ? 2 : -1,
        [SERVER_FD_MEMORY] = open_own("/proc/self/mem"),
        [SERVER_FD_MAPS] = open_own("/proc/self/maps"),
        [SERVER_FD_PAGEMAP] = open_own("/proc/self/pagemap"),
    };
    // A leak scan that had the memory but not its map would give wrong answers.
    if (fds[SERVER_FD_MAPS] < 0) kernel_close(&fds[SERVER_FD_MEMORY]);
    bool is_started = (spawn_has_launcher() && ask_launcher(fds)) || start_directly(fds);
    VG_(close)(ends[1]);
    for (int i = SERVER_FD_MEMORY; i < SERVER_FD_END; i++) kernel_close(&fds[i]);
    if (!is_started) kernel_close(&ends[0]);
    return ends[0];
}

void spawn_reap(void) {
    if (middle_pid) system_call(wait4, middle_pid, NULL, __VKI_WALL);
    middle_pid = 0;
}
