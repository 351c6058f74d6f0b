#include "memq/process/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "memq/process/arena_file.h"
#include "memq/process/gate.h"
#include "memq/process/kernel.h"
#include "memq/process/server_environment.h"
#include "memq/process/spawn.h"
#include "memq/process/text.h"
#include "memq/recording/run/run.h"

enum { STALL_POLLS = 3000 / LINK_POLL_MS, START_POLLS = 60000 / LINK_POLL_MS };
enum { MAX_DEATHS = 3 };

static const char *server_path;
static int link_fd = -1, status_fd = -1;
static unsigned deaths;
static bool needs_successor;
static uint32_t serial;
static bool is_starting, is_stalled;
static uint32_t stalled_heartbeat;

static uint32_t heartbeat(void) { return __atomic_load_n(&GATE->heartbeat, __ATOMIC_RELAXED); }

void link_close(void) {
    kernel_close(&link_fd);
    kernel_close(&status_fd);
    is_stalled = needs_successor = false;
}

static void lose_server(void) {
    kernel_close(&link_fd);
    needs_successor = !is_starting && ++deaths <= MAX_DEATHS;
    is_stalled = false;
    if (needs_successor)
        host_warn("the server has died; starting another");
    else if (!is_starting)
        host_warn("the server has died again; the program goes on, but its profile is lost");
}

// The recording is all in the arena, so a new server loses only what it cannot read again of the modules.
static void replace_dead_server(void) {
    if (!needs_successor) return;
    needs_successor = false;
    spawn_reap();
    gate_reset();
    link_start();
}

static bool is_responsive(void) {
    if (is_stalled && heartbeat() != stalled_heartbeat) is_stalled = false;
    return link_fd >= 0 && !is_stalled;
}

static void look_for_death(void) {
    if (link_fd >= 0 && kernel_poll(link_fd, 0, 0) & POLLHUP) lose_server();
}

bool link_is_open(void) { return link_fd >= 0; }

bool link_is_up(void) {
    host_become_independent();
    look_for_death();
    replace_dead_server();
    return is_responsive();
}

bool link_is_worth_waiting(struct link_patience *patience) {
    look_for_death();
    if (!is_responsive()) return false;
    if (patience->heartbeat != heartbeat()) *patience = (struct link_patience){.heartbeat = heartbeat()};
    if (++patience->polls < (is_starting ? START_POLLS : STALL_POLLS)) return true;
    host_warn("the server is stopped; the program goes on without it until it is continued");
    is_stalled = true;
    stalled_heartbeat = patience->heartbeat;
    return false;
}

// A message that has begun must be finished, or the stream would lose its framing.
static bool transfer(long call, struct msghdr *message, bool has_begun) {
    struct iovec *rest = message->msg_iov;
    struct link_patience patience = {0};
    while (rest->iov_len) {
        long done = arch_syscall(call, link_fd, (long)message, MSG_DONTWAIT | MSG_NOSIGNAL, 0, 0, 0);
        if (done > 0) {
            *rest = (struct iovec){(char *)rest->iov_base + done, rest->iov_len - done};
            message->msg_controllen = 0;
            has_begun = true;
        } else if (done != -EAGAIN && done != -EINTR) {
            lose_server();
            return false;
        } else if (!kernel_poll(link_fd, call == __NR_sendmsg ? POLLOUT : POLLIN, LINK_POLL_MS) &&
                   !link_is_worth_waiting(&patience)) {
            if (has_begun) link_close();
            return false;
        }
    }
    return true;
}

static bool send_bytes(const void *bytes, size_t size, int fd, bool has_begun) {
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof fd)] = {0};
    *(struct cmsghdr *)rights = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    __builtin_memcpy(rights + CMSG_LEN(0), &fd, sizeof fd);
    struct msghdr message = {
        .msg_iov = &(struct iovec){(void *)bytes, size},
        .msg_iovlen = 1,
        .msg_control = rights,
        .msg_controllen = fd < 0 ? 0 : sizeof rights,
    };
    return transfer(__NR_sendmsg, &message, has_begun);
}

static bool receive_bytes(void *bytes, size_t size, bool has_begun) {
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size}, .msg_iovlen = 1};
    return transfer(__NR_recvmsg, &message, has_begun);
}

void link_tell(enum link_verb verb) {
    struct link_request request = {.verb = verb};
    if (is_responsive() && kernel_poll(link_fd, POLLOUT, 0) & POLLOUT)
        send_bytes(&request, sizeof request, -1, false);
}

void link_tell_move(int arena_fd) {
    struct link_request request = {.verb = LINK_MOVED};
    stalled_heartbeat = heartbeat();
    if (arena_fd >= 0 && send_bytes(&request, sizeof request, arena_fd, false)) return;
    host_warn("the profile ends here: the recording could not be moved away from the stopped server");
    link_close();
}

// Answers to requests that were given up on are passed over.
static struct link_reply receive_reply(void) {
    for (struct link_answer answer; receive_bytes(&answer, sizeof answer, false);) {
        char *body = host_allocate(answer.size + 1);
        bool is_whole = receive_bytes(body, answer.size, true);
        if (is_whole && answer.serial == serial)
            return (struct link_reply){answer.succeeded, answer.value, body};
        host_free(body);
        if (!is_whole) break;
    }
    return (struct link_reply){0};
}

static struct link_reply ask_once(struct link_request request, const char *text, int fd) {
    request.serial = ++serial;
    if (!send_bytes(&request, sizeof request, fd, false) || !send_bytes(text, request.size, -1, true))
        return (struct link_reply){0};
    return receive_reply();
}

struct link_reply link_ask(struct link_request request, const char *text, int fd) {
    struct link_reply reply = {0};
    if (request.verb == LINK_ANALYSIS && host_is_spawning()) return reply;
    do {
        if (link_is_up()) reply = ask_once(request, text, fd);
    } while (needs_successor);
    return reply;
}

void link_insist(enum link_verb verb) {
    if (link_fd >= 0) host_free(ask_once((struct link_request){.verb = verb}, NULL, -1).body);
}

static void print_lines(char *text) {
    while (*text) {
        size_t length = text_length_before(text, '\n');
        bool is_last = !text[length];
        text[length] = '\0';
        if (length) host_warn("%s", text);
        text += length + !is_last;
    }
}

struct link_reply link_ask_aloud(struct link_request request, const char *text) {
    host_become_independent();
    unsigned depth = gate_step_out();
    int root = request.verb == LINK_SAVE ? host_open_root() : -1;
    struct link_reply reply = link_ask(request, text, root);
    kernel_close(&root);
    gate_step_in(depth);
    if (reply.body) print_lines(reply.body);
    return reply;
}

void link_report_to(int fd) {
    if (system_call(fcntl, fd, F_SETFD, FD_CLOEXEC) == 0) status_fd = host_hide_fd(fd);
}

static struct link_reply start_server(int log_fd) {
    int fd =
        spawn(&(struct spawn_order){server_path, server_environment(), arena_file_fd(), status_fd, log_fd});
    if (fd < 0) return (struct link_reply){.body = text_empty()};
    link_fd = host_hide_fd(fd);
    is_starting = true;
    struct link_request request = {.verb = LINK_START, .subject = host_is_verbose()};
    struct link_reply reply = ask_once(request, NULL, -1);
    is_starting = false;
    if (!reply.body) kernel_close(&link_fd);
    return reply;
}

static void explain_silence(int log_fd) {
    static char text[2048];
    long size = system_call(pread64, log_fd, text, sizeof text - 1, 0);
    if (size <= 0) {
        host_warn("its server, %s, ended at once without a word; see `ulimit -v`", server_path);
        return;
    }
    text[size] = '\0';
    host_warn("its server did not start:");
    print_lines(text);
}

static const char *find_server(void) {
    const char *directory = host_tool_directory();
    if (*directory == '/') return host_format("%s/memq-server", directory);
    return host_format("%s/%s/memq-server", host_start_directory(), directory);
}

bool link_start(void) {
    if (!server_path) server_path = find_server();
    int log_fd = system_call(memfd_create, "memq-log", MFD_CLOEXEC);
    if (log_fd >= 0) log_fd = host_hide_fd(log_fd);
    struct link_reply reply = start_server(log_fd);
    // The path may be meant for the program alone, and lead to its own build of one of the server's
    // libraries.
    if (!reply.body && server_environment_drop_library_path()) {
        spawn_reap();
        reply = start_server(-1);
    }
    if (reply.body)
        print_lines(reply.body);
    else
        explain_silence(log_fd);
    kernel_close(&log_fd);
    host_free(reply.body);
    if (!reply.succeeded) link_close();
    return reply.succeeded;
}
