#include "memq/native/collector/stillness.h"

#include <dirent.h>
#include <limits.h>
#include <linux/futex.h>
#include <unistd.h>

#include "memq/native/collector/modules.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/threads.h"
#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/run/threads.h"

enum { MAX_TRIES = 50, RETRY_US = 200, STOP_POLL_US = 50, STOP_POLLS = 40000 };
enum { WAIT_POLLS = 4000, WRAPPER_FRAME_BYTES = 512 };

struct traced {
    int tid;
    enum { SEIZED, STOPPED, GONE, WAITING } state;
    struct probe_result stop;
};

static ARRAY(struct traced) traced;
static bool is_on, spares_waits;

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

// The stack pointer of a thread that is blocked in a call of preload/waits.h, or 0. Its word for that is not
// enough, since a signal's handler may be running, or may have left the call by longjmp. One that is busy in
// the kernel soon blocks, or returns and finds `is_stopping` set.
static uint64_t waiting_sp_of(int tid) {
    const struct ring *ring = NULL;
    FOR_EACH_SOURCE(source)
    if (shared_load(source->ring->owner) == tid || source->tid == tid) ring = source->ring;
    for (int polls = 0; ring && polls < WAIT_POLLS; polls++, usleep(STOP_POLL_US)) {
        uint64_t sp = shared_load(ring->waiting_sp);
        struct probe_result wait = sp ? program_probe(PROBE_WAIT, tid, 0) : (struct probe_result){0};
        if (wait.outcome != PROBE_NOT_YET) return sp - wait.value < WRAPPER_FRAME_BYTES ? sp : 0;
    }
    return 0;
}

// Returns how many it has begun to stop, or -1 if one cannot be.
static int seize_new_threads(void) {
    DIR *folder = fdopendir(host_open_of_program("task"));
    int count = folder ? 0 : -1;
    for (const struct dirent *entry; count >= 0 && (entry = readdir(folder));) {
        int tid = atoi(entry->d_name);
        if (!tid || is_accounted_for(tid)) continue;
        struct traced thread = {.tid = tid};
        if (spares_waits && (thread.stop.registers[REGISTER_SP] = waiting_sp_of(tid))) {
            thread.state = WAITING;
        } else if (program_probe(PROBE_STOP, tid, 0).outcome != PROBE_DONE) {
            if (!is_exiting(tid)) count = -1;
            continue;
        }
        if (!ARRAY_PUSH(&traced, thread)) host_out_of_memory(sizeof thread);
        count++;
    }
    if (folder) closedir(folder);
    return count;
}

static void look_for_stop(struct traced *thread) {
    thread->stop = program_probe(PROBE_LOOK, thread->tid, 0);
    if (thread->stop.outcome != PROBE_NOT_YET)
        thread->state = thread->stop.outcome == PROBE_DONE ? STOPPED : GONE;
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
    shared_store(channel->is_stopping, true);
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
        if (thread->state == STOPPED &&
            program_probe(PROBE_RELEASE, thread->tid, thread->stop.value).outcome != PROBE_DONE)
            thread->state = SEIZED;  // It was killed.
        if (thread->state == SEIZED) traced.items[kept++] = *thread;
    }
    traced.count = kept;
    shared_store(channel->is_stopping, false);
    system_call(futex, &channel->is_stopping, FUTEX_WAKE, INT_MAX);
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
    for (const struct traced *thread = traced.items; thread < traced.items + traced.count; thread++)
        if (thread->stop.registers[REGISTER_SP] && thread->state != GONE)
            threads_publish_registers(thread->tid, thread->stop.registers, thread->stop.thread_pointer);
}

void stillness_begin(enum stillness_purpose purpose) {
    if (purpose == STILL_FOR_A_PAUSE && spares_waits) release_threads();
    spares_waits = purpose == STILL_FOR_A_LOOK;
    bool is_stopped = false, is_settled = false;
    for (int tries = 1; (is_stopped = stop_threads()); tries++) {
        sources_drain(NULL, 0);
        if ((is_settled = !is_between_states()) || tries == MAX_TRIES) break;
        release_threads();
        usleep(RETRY_US);
    }
    if (!is_stopped && spares_waits) release_threads();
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
