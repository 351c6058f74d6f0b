#include "memq/native/collector/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/native/collector/tracer.h"
#include "memq/process/host.h"
#include "memq/process/spawn.h"
#include "memq/recording/link.h"

struct channel *channel;
struct tick_rate tick_rate;

static int folder = -1, pidfd = -1;
static uint64_t probe_address;
static bool counts_cycles;
static struct tick_rate first_reading;

char *program_file(const char *name, size_t *size) { return probes_read_file(folder, name, size); }

char *program_maps(void) { return probes_read_whole(SERVER_FD_MAPS, NULL); }

uint64_t program_number(const char *name, const char *key, int base) {
    char *text = program_file(name, NULL), *found = text ? strstr(text, key) : NULL;
    uint64_t number = found ? strtoull(found + strlen(key), NULL, base) : 0;
    free(text);
    return number;
}

static void choose_clock(void) {
    char *sources = probes_read_file(
        AT_FDCWD, "/sys/devices/system/clocksource/clocksource0/available_clocksource", NULL);
    for (char *rest = sources, *each; (each = strsep(&rest, " \n"));)
        counts_cycles |= !strcmp(each, ARCH_TICKS_CLOCKSOURCE);
    free(sources);
    first_reading =
        (struct tick_rate){channel_ticks(counts_cycles, true), kernel_clock_ns(CLOCK_MONOTONIC), 1};
}

// The rate is that over the whole run so far, and serves only for the short way back to an event.
uint64_t program_now(uint64_t *ticks) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = nanoseconds(time.tv_sec, time.tv_nsec);
    *ticks = channel_ticks(counts_cycles, true);
    tick_rate = (struct tick_rate){*ticks, now - RUN->started_ns,
                                   (double)(now - first_reading.nanoseconds) /
                                       (double)(*ticks - first_reading.ticks + 1)};
    return tick_rate.nanoseconds;
}

static void lock_for_life(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&channel->life, &attributes);
    pthread_mutex_lock(&channel->life);
}

// A program that has changed its user may not open its own memory, though root may.
static void open_memory(void) {
    for (int i = 0; i < PROBED_ROOT; i++) {
        int fd = program_probe(PROBE_OPEN, 0, i).fd;
        if (fd >= 0) dup2(fd, SERVER_FD_MEMORY + i);
        kernel_close(&fd);
    }
}

bool program_attach(void) {
    if (channel)
        munmap(channel, sizeof *channel);
    else
        choose_clock();
    channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, SERVER_FD_ARENA, 0);
    if (channel == MAP_FAILED) return false;
    lock_for_life();
    channel->collector_pid = getpid();
    channel->counts_cycles = counts_cycles;
    probe_address = channel->address;
    spawn_act_for(channel->pid);
    char *path = host_format("/proc/%d", channel->pid);
    kernel_close(&folder);
    kernel_close(&pidfd);
    folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    pidfd = system_call(pidfd_open, channel->pid, 0);
    free(path);
    if (!program_is_there()) open_memory();
    return program_is_there();
}

bool program_read(uint64_t address, void *buffer, size_t size) {
    return pread(SERVER_FD_MEMORY, buffer, size, address) == (ssize_t)size;
}

bool program_is_there(void) { return program_read(probe_address, &(char){0}, 1); }

struct probe_result program_probe(enum probe_kind kind, int tid, int argument) {
    struct probe probe = {kind, tid, argument};
    return tracer_is_needed() ? tracer_ask(probe) : probes_perform(folder, pidfd, probe);
}

// The files that the program opened itself work whatever user it has become.
int host_open_of_program(const char *name) {
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) return fd;
    return dup(!strcmp(name, "mem")       ? SERVER_FD_MEMORY
               : !strcmp(name, "maps")    ? SERVER_FD_MAPS
               : !strcmp(name, "pagemap") ? SERVER_FD_PAGEMAP
                                          : -1);
}

int host_open_root(void) { return program_probe(PROBE_OPEN, 0, PROBED_ROOT).fd; }

// Until its parent has waited for it, /proc has its status. From then on a pidfd has it, since Linux 6.15.
static bool ask_pidfd(int *status) {
    enum { PIDFD_INFO_EXIT = 8 };
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[11];
        int32_t status;
    } info = {.mask = PIDFD_INFO_EXIT};
    if (ioctl(pidfd, _IOWR(0xff, 11, __typeof__(info)), &info) != 0 || !(info.mask & PIDFD_INFO_EXIT))
        return false;
    *status = info.status;
    return true;
}

void program_publish_ending(void) {
    if (RUN->state != RUN_RUNNING) return;
    struct probe_result read = program_probe(PROBE_STATUS, 0, 0);
    int status = read.value;
    bool is_reaped = ask_pidfd(&status);
    if (!is_reaped && read.outcome == PROBE_FAILED) {
        RUN->state = RUN_KILLED;
    } else if (!is_reaped && read.outcome == PROBE_NOT_YET) {
        RUN->state = RUN_EXEC;
    } else if (WIFSIGNALED(status)) {
        RUN->signal = WTERMSIG(status);
        RUN->state = RUN->signal == SIGKILL ? RUN_KILLED : RUN_SIGNALLED;
    } else {
        RUN->exit_code = WEXITSTATUS(status);
        RUN->state = RUN_EXITED;
    }
}
