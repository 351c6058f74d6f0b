#include "memq/native/collector/stillness.h"

#include <dirent.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/native/collector/modules.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/threads.h"
#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/run/threads.h"

enum { MAX_TRIES = 50, RETRY_US = 200, STOP_POLL_US = 50, STOP_POLLS = 40000 };

struct traced {
    int tid;
    enum { SEIZED, STOPPED, GONE } state;
    int signal;  // that it was about to get
};

static ARRAY(struct traced) traced;
static bool is_on;

// Requests from REQUEST_EXIT on come with registers, and with signals blocked.
static bool has_registers(const struct source *source) {
    return source->is_asking && source->request.extra >= REQUEST_EXIT;
}

static bool is_accounted_for(int tid) {
    FOR_EACH_SOURCE(source) if (source->tid == tid && has_registers(source)) return true;
    for (size_t i = 0; i < traced.count; i++)
        if (traced.items[i].tid == tid) return true;
    return false;
}

static bool is_exiting(int tid) {
    char *path = host_format("task/%d/status", tid), *status = program_file(path, NULL);
    bool has_memory = status && strstr(status, "\nVmSize:");
    free(status);
    free(path);
    return !has_memory;
}

// Returns how many it has begun to stop, or -1 if one cannot be.
static int seize_new_threads(void) {
    DIR *folder = fdopendir(host_open_of_program("task"));
    int count = folder ? 0 : -1;
    for (const struct dirent *entry; count >= 0 && (entry = readdir(folder));) {
        int tid = atoi(entry->d_name);
        if (!tid || is_accounted_for(tid)) continue;
        if (ptrace(PTRACE_SEIZE, tid, 0, 0) != 0) {
            if (!is_exiting(tid)) count = -1;
            continue;
        }
        if (!ARRAY_PUSH(&traced, (struct traced){.tid = tid})) host_out_of_memory(sizeof *traced.items);
        ptrace(PTRACE_INTERRUPT, tid, 0, 0);
        count++;
    }
    if (folder) closedir(folder);
    return count;
}

// A few calls, such as epoll_wait, fail with EINTR after any stop.
static void look_for_stop(struct traced *thread) {
    int status;
    pid_t changed = waitpid(thread->tid, &status, __WALL | WNOHANG);
    if (changed == 0) return;
    thread->state = changed > 0 && WIFSTOPPED(status) ? STOPPED : GONE;
    if (thread->state == GONE) return;
    thread->signal = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
    struct user_regs_struct registers;
    struct iovec place = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS, &place) == 0 && arch_restart_call(&registers))
        ptrace(PTRACE_SETREGSET, thread->tid, NT_PRSTATUS, &place);
}

// A thread that waits for a disk, or for its child of vfork, stops only afterwards.
static bool await_stops(void) {
    int polls = 0;
    for (struct traced *thread = traced.items; thread < traced.items + traced.count; thread++)
        while (thread->state == SEIZED && (look_for_stop(thread), thread->state == SEIZED)) {
            if (thread->tid == RUN->pid && polls % 100 == 99 && is_exiting(thread->tid)) break;
            if (++polls >= STOP_POLLS) return false;
            usleep(STOP_POLL_US);
        }
    return true;
}

static bool stop_threads(void) {
    int count;
    do count = seize_new_threads();
    while (await_stops() ? count > 0 : (count = -1, false));
    return count == 0;
}

// One that has yet to stop cannot be let go, and stays in the list for the next call.
static void release_threads(void) {
    size_t kept = 0;
    for (struct traced *thread = traced.items; thread < traced.items + traced.count; thread++) {
        if (thread->state == SEIZED) look_for_stop(thread);
        if (thread->state == STOPPED && ptrace(PTRACE_DETACH, thread->tid, 0, (long)thread->signal) != 0)
            thread->state = SEIZED;  // It was killed.
        if (thread->state == SEIZED) traced.items[kept++] = *thread;
    }
    traced.count = kept;
}

// In realloc, a block's contents are neither here nor there; and a new thread's argument is in no register
// yet.
static bool is_between_states(void) {
    FOR_EACH_SOURCE(source) if (source->moving.is_moving || (source->thread && !source->tid)) return true;
    return false;
}

static void publish_registers(void) {
    FOR_EACH_SOURCE(source)
    if (has_registers(source)) threads_publish_registers(source->tid, source->ring->registers, 0);
    for (const struct traced *thread = traced.items; thread < traced.items + traced.count; thread++) {
        struct user_regs_struct all;
        uint64_t registers[REGISTER_COUNT];
        if (thread->state == STOPPED &&
            ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS, &(struct iovec){&all, sizeof all}) == 0)
            threads_publish_registers(thread->tid, registers, arch_traced_registers(&all, registers));
    }
}

void stillness_begin(void) {
    bool is_stopped = false, is_settled = false;
    for (int tries = 1; (is_stopped = stop_threads()); tries++) {
        sources_drain(NULL, 0);
        if ((is_settled = !is_between_states()) || tries == MAX_TRIES) break;
        release_threads();
        usleep(RETRY_US);
    }
    if (!is_stopped) sources_drain(NULL, 0);
    threads_sweep(true);
    threads_read_names();
    modules_update((struct heap_event){NOW->clock, MAIN_THREAD, 0}, program_maps(), false);
    if (is_stopped && is_settled) publish_registers();
    RUN->native.is_still = is_stopped && is_settled;
    is_on = true;
}

void stillness_end(void) {
    RUN->native.is_still = is_on = false;
    release_threads();
}

bool stillness_is_on(void) { return is_on || traced.count; }
