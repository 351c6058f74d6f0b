#include "memq/native/preload/lifecycle.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "memq/native/preload/children.h"
#include "memq/native/preload/unwinder.h"
#include "memq/process/spawn.h"

static __typeof__(_exit) *next_exit;
static __typeof__(setuid) *next_setuid;
static __typeof__(setreuid) *next_setreuid;
static __typeof__(setresuid) *next_setresuid;
static uint64_t libc_exit;

// From before a fork until after it.
static pthread_mutex_t forking = PTHREAD_MUTEX_INITIALIZER;
static __thread bool is_forking __attribute__((tls_model("initial-exec")));
static int fork_socket = -1;

bool lifecycle_stop_for(enum request request, uint64_t argument, struct arch_frame caller,
                        uint64_t outermost) {
    uint64_t all = UINT64_MAX, before = 0;
    system_call(rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    unwinder_publish_registers(caller, outermost);
    bool is_answered = rings_request(self.producer, request, argument);
    system_call(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    return is_answered && self.producer->ring->has_succeeded;
}

bool lifecycle_await_collector(int socket) {
    char byte;
    long size;
    while ((size = system_call(read, socket, &byte, 1)) == -EINTR) continue;
    kernel_close(&socket);
    return size == 1;
}

// A child of vfork shares all of this memory with its parent.
static void finish(int status, struct arch_frame caller) {
    if (!entry_enter()) return;
    if (system_call(getpid, 0) == recorder.channel->pid) {
        lifecycle_stop_for(REQUEST_EXIT, status & 0xff, caller, libc_exit);
        shared_store(recorder.is_on, false);
    }
    entry_leave();
}

// This is registered before libc registers the libraries' destructors, and so runs after them. The frames of
// exit lie over what the program's last calls left, so the stack counts only from its caller up.
static void on_exiting(int status, void *unused) {
    (void)unused;
    finish(status, ARCH_CALLER());
}

EXPORTED void _exit(int status) {
    finish(status, ARCH_CALLER());
    if (next_exit) next_exit(status);
    for (;;) system_call(exit_group, status);
}

EXPORTED void _Exit(int status) { _exit(status); }

// The collector gives up root before the program goes on. It finds a raw system call out within 0.25 s.
#define SET_USER(function, ...)                                                                              \
    if (!next_##function) entry_start();                                                                     \
    long before = system_call(getuid, 0);                                                                    \
    int result = next_##function(__VA_ARGS__);                                                               \
    if (before != 0 || system_call(getuid, 0) == 0 || !entry_enter()) return result;                         \
    if (system_call(getpid, 0) == recorder.channel->pid) rings_request(self.producer, REQUEST_NEW_USER, 0);  \
    entry_leave();                                                                                           \
    return result

EXPORTED int setuid(uid_t uid) { SET_USER(setuid, uid); }

EXPORTED int setreuid(uid_t ruid, uid_t euid) { SET_USER(setreuid, ruid, euid); }

EXPORTED int setresuid(uid_t ruid, uid_t euid, uid_t suid) { SET_USER(setresuid, ruid, euid, suid); }

// The child inherits a connection to the collector, over which it asks for one of its own.
static void before_fork(void) {
    if (!entry_enter()) return;
    is_forking = true;
    pthread_mutex_lock(&forking);
    const struct channel *channel = recorder.channel;
    fork_socket = system_call(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (system_call(connect, fork_socket, &channel->fork_socket, channel->fork_socket_size) != 0)
        kernel_close(&fork_socket);
    if (!rings_request(self.producer, REQUEST_FORK, 0)) kernel_close(&fork_socket);
    entry_leave();
}

static void end_fork(void) {
    kernel_close(&fork_socket);
    is_forking = false;
    pthread_mutex_unlock(&forking);
}

static void in_parent(void) {
    if (is_forking) end_fork();
}

static void send_all(const void *bytes, size_t size) {
    for (long done = 0; size && (done >= 0 || done == -EINTR);)
        if ((done = system_call(sendto, fork_socket, bytes, size, MSG_NOSIGNAL, 0, 0)) > 0)
            bytes = (const char *)bytes + done, size -= done;
}

static bool ask_for_collector(void) {
    int fd = rings_create_channel();
    bool is_sent = fd >= 0 && spawn_send_descriptors(fork_socket, fd);
    kernel_close(&fd);
    if (!is_sent) return false;
    struct fork_note note = {.ring = self.producer - producers};
    while (note.ring_count < MAX_RINGS && producers[note.ring_count].ring) note.ring_count++;
    send_all(&note, sizeof note);
    for (uint32_t i = 0; i < note.ring_count; i++) {
        send_all(&producers[i].head, sizeof producers[i].head);
        producers[i].ring = NULL;
    }
    self.producer = rings_take();
    self.until_sample = self.random = 0;
    int socket = fork_socket;
    fork_socket = -1;
    return lifecycle_await_collector(socket) && self.producer;
}

static void in_child(void) {
    if (!is_forking) return;
    if (fork_socket >= 0 && ask_for_collector()) rings_begin();
    end_fork();
}

void lifecycle_init(void) {
    next_exit = dlsym(RTLD_NEXT, "_exit");
    next_setuid = dlsym(RTLD_NEXT, "setuid");
    next_setreuid = dlsym(RTLD_NEXT, "setreuid");
    next_setresuid = dlsym(RTLD_NEXT, "setresuid");
    libc_exit = (uint64_t)dlsym(RTLD_NEXT, "exit");
    children_init();
}

void lifecycle_register(void) {
    on_exit(on_exiting, NULL);
    pthread_atfork(before_fork, in_parent, in_child);
}
