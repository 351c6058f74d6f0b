#include "memq/native/collector/fork.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "memq/native/collector/events.h"
#include "memq/native/collector/host.h"
#include "memq/native/collector/modules.h"
#include "memq/native/collector/options.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/threads.h"
#include "memq/native/collector/tracer.h"
#include "memq/process/ancestry.h"
#include "memq/process/arena_file.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"

enum { BORROWED_NS = 100000000, CHILD_PATIENCE_MS = 5000, CALM_MS = 500 };

static int listener = -1, loan_fd = -1;
static uint64_t borrowed_at;  // or 0

void fork_listen(void) {
    kernel_close(&listener);
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    socklen_t size = sizeof channel->fork_socket;
    // With no name, Linux chooses an abstract one.
    if (bind(listener, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&channel->fork_socket, &size) == 0)
        channel->fork_socket_size = size;
}

// Anyone can connect to an abstract socket.
static int accept_program(void) {
    for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(fd)) {
        struct ucred peer = {0};
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
        if (peer.pid == RUN->pid && setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0)
            return fd;
    }
    return -1;
}

struct child {
    int pid;  // as the kernel tells it
    int fds[SERVER_FD_END];
    struct fork_note note;
    uint64_t heads[MAX_RINGS];
};

static bool receive_descriptors(int socket, struct child *child) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof child->fds)];
    uint32_t present = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&present, sizeof present},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != sizeof present) return false;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        const int *next = (const int *)CMSG_DATA(part), *end = (const int *)((char *)part + part->cmsg_len);
        if (part->cmsg_type == SCM_CREDENTIALS) child->pid = ((const struct ucred *)next)->pid;
        for (int i = 0; part->cmsg_type == SCM_RIGHTS && i < SERVER_FD_END && next < end; i++)
            if (present & 1U << i) child->fds[i] = *next++;
    }
    return child->fds[SERVER_FD_ARENA] >= 0;
}

// What the parent does after the fork must not be recorded yet. But if the fork takes long, it may be waiting
// for a thread whose ring is full.
static bool receive_child(int socket, struct child *child) {
    for (int waited = 0; !kernel_poll(socket, POLLIN, CALM_MS); waited += CALM_MS) {
        if (waited >= CHILD_PATIENCE_MS) return false;
        sources_drain(NULL, 0);
    }
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = CHILD_PATIENCE_MS / 1000},
               sizeof(struct timeval));
    if (!receive_descriptors(socket, child) ||
        recv(socket, &child->note, sizeof child->note, MSG_WAITALL) != sizeof child->note ||
        child->note.ring_count > MAX_RINGS)
        return false;
    ssize_t size = child->note.ring_count * sizeof *child->heads;
    return recv(socket, child->heads, size, MSG_WAITALL) == size;
}

// A child in another namespace of pids has threads that this process cannot name.
static void become_childs(struct child *child, int socket, uint32_t thread) {
    arena_file_borrow();
    link_close();
    gate_reset();
    gate_settle(false);
    FOR_EACH_SOURCE(source) blocks_cancel_move(&source->moving);
    sources_clear();
    for (int fd = SERVER_FD_ARENA; fd < SERVER_FD_END; fd++)
        if (fd != SERVER_FD_STATUS) dup2(child->fds[fd] < 0 ? STDIN_FILENO : child->fds[fd], fd);
    if (!program_attach() || channel->pid != child->pid) {
        host_warn("process %d gets no profile: its memory cannot be read, or it has pids of its own",
                  child->pid);
        _exit(1);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    RUN->notices = (RUN->notices & ~(NOTICE_CHILDREN | NOTICE_CHILDREN_UNTRACED)) | NOTICE_FORKED;
    RUN->children = 0;
    ancestry_begin_child();
    RUN->parent_pid = RUN->pid;
    RUN->pid = child->pid;
    RUN->native.channel_address = channel->address;
    settings_publish_for_child();
    options_fill_channel();
    blocks_fill_filter();
    modules_announce_interpreter();
    fork_listen();
    threads_keep_only(thread);
    sources_extend(1);
    sources[0]->thread = thread;
    sources[0]->tid = child->pid;
    borrowed_at = kernel_clock_ns(CLOCK_MONOTONIC);
    send(socket, "", 1, MSG_NOSIGNAL);
}

static void fork_collector(struct child *child, int *socket, uint32_t thread) {
    int handshake[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, handshake) != 0) return;
    int tracer = tracer_is_needed() ? tracer_adopt(child->pid, child->fds[SERVER_FD_ARENA]) : -1;
    pid_t pid = fork();
    close(handshake[pid != 0]);
    if (pid == 0) {
        loan_fd = handshake[1];
        tracer_switch(tracer);
        become_childs(child, *socket, thread);
        return;
    }
    kernel_close(&tracer);
    kernel_close(socket);
    gate_settle(true);
    unsigned depth = gate_step_out();
    ancestry_serve_child(handshake[0]);
    gate_step_in(depth);
    gate_settle(false);
    close(handshake[0]);
    events_note_child();
}

void fork_follow(struct source *source) {
    static struct child child;
    host_become_independent();
    tracer_follow_user();
    for (int i = 0; i < SERVER_FD_END; i++) child.fds[i] = -1;
    int socket = accept_program();
    sources_answer(source, socket >= 0, 0);
    if (socket < 0)
        host_warn("a child of process %d gets no profile: it cannot reach its collector", RUN->pid);
    if (socket >= 0 && receive_child(socket, &child)) {
        sources_drain(child.heads, child.note.ring_count);
        fork_collector(&child, &socket, source->thread);
    }
    kernel_close(&socket);
    for (int i = 0; i < SERVER_FD_END; i++) kernel_close(&child.fds[i]);
}

void host_become_independent(void) {
    if (!borrowed_at) return;
    borrowed_at = 0;
    ancestry_ask_parent(loan_fd);
    if (!arena_file_copy()) {
        host_warn("process %d gets no profile: `ulimit -f` or the limit on open files is too low", RUN->pid);
    } else {
        gate_reset();
        if (!link_start()) host_warn("process %d gets no profile", RUN->pid);
    }
    ancestry_part_from_parent(&loan_fd);
}

bool host_is_spawning(void) { return false; }

bool fork_is_borrowing(void) {
    uint64_t allowed = RUN->state == RUN_EXEC ? 10 * BORROWED_NS : BORROWED_NS;
    if (borrowed_at && kernel_clock_ns(CLOCK_MONOTONIC) - borrowed_at > allowed) host_become_independent();
    return borrowed_at;
}
