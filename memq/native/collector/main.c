// memq-collector: the native recorder's half outside the program. It reads the events that the preloaded
// library sends, and is to the server what the Valgrind tool is. See channel.h.
#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/native/collector/fork.h"
#include "memq/native/collector/host.h"
#include "memq/native/collector/modules.h"
#include "memq/native/collector/options.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/requests.h"
#include "memq/native/collector/stillness.h"
#include "memq/native/collector/threads.h"
#include "memq/native/collector/tracer.h"
#include "memq/options/recorder.h"
#include "memq/process/arena_file.h"
#include "memq/process/gate.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/blocks.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/write/shadow.h"

enum { NAP_NS = 20000000, LONGEST_NAP_NS = 100000000, SHORT_NAP_NS = 1000000 };
enum { NAPS_PER_RUN = 100 };  // at least, so that the timeline has its rows and the end is noticed soon
enum { SYS_FUTEX_WAITV = 449, WAITV_32_BITS = 2 };  // which older headers lack

// The program goes on unrecorded, once it finds the collector gone.
void host_arena_full(uint64_t capacity) {
    host_warn("the recording has outgrown `ulimit -f` (%llu MiB) and ends here; the program goes on",
              (unsigned long long)capacity >> 20);
    RUN->notices |= NOTICE_ARENA_FULL;
    _exit(1);
}

void host_out_of_memory(uint64_t size) {
    host_warn("the recording needs %llu MiB more address space, and ends here; see `ulimit -v`",
              (unsigned long long)(size >> 20) + 1);
    if (link_is_open()) RUN->notices |= NOTICE_ARENA_FULL;
    _exit(1);
}

static uint64_t time_now(void) { return NOW->clock; }

static uint64_t status_bytes(const char *status, const char *key) {
    const char *found = status ? strstr(status, key) : NULL;
    return found ? strtoull(found + strlen(key), NULL, 10) << 10 : 0;
}

// The first rows of the timeline are microseconds apart, and share a reading. The channel's pages are memq's.
static uint64_t resident_now(void) {
    static uint64_t read_at, bytes;
    if (read_at == tick_rate.nanoseconds) return bytes;
    read_at = tick_rate.nanoseconds;
    struct stat shared = {0};
    fstat(SERVER_FD_ARENA, &shared);
    char *status = program_file("status", NULL);
    uint64_t own = min_u64(status_bytes(status, "\nRssShmem:"), (uint64_t)shared.st_blocks * S_BLKSIZE);
    bytes = max_u64(status_bytes(status, "\nVmRSS:"), own) - own;
    uint64_t peak = max_u64(status_bytes(status, "\nVmHWM:"), own) - own;
    RUN->native.peak_resident_bytes = max_u64(RUN->native.peak_resident_bytes, peak);
    free(status);
    return bytes;
}

static const char *command_line(void) {
    size_t size = 0;
    char *text = program_file("cmdline", &size);
    for (size_t i = 0; i + 1 < size; i++)
        if (!text[i]) text[i] = ' ';
    const char *command = settings_keep(text ? text : "");
    free(text);
    return command;
}

// The server reads every module of the arena, so those that need accesses are there too, and empty.
static void begin_run(void) {
    arena_file_create();
    run_init();
    code_init();
    shadow_init();
    heap_init(recorder_option("keep-freed").number);
    accesses_init();
    calls_init(0);
    heap_hooks = (struct heap_hooks){.nanoseconds = time_now, .resident_bytes = resident_now};
    RUN->recorder = RECORDER_NATIVE;
    RUN->native.channel_address = channel->address;
    RUN->started_ns = kernel_clock_ns(CLOCK_MONOTONIC);
    RUN->command = command_line();
    RUN->pid = channel->pid;
    RUN->parent_pid = channel->parent_pid;
    if (channel->has_own_malloc) RUN->notices |= NOTICE_OWN_MALLOC;
    options_publish();
    options_fill_channel();
    blocks_fill_filter();
    fork_listen();
    threads_read_names();
}

// Waits for a thread or the server. Before Linux 5.16, only one futex can be waited for.
static void nap(uint32_t doorbell, uint32_t asked, bool is_short) {
    uint64_t usual = min_u64(max_u64(NAP_NS, NOW->clock / NAPS_PER_RUN), LONGEST_NAP_NS);
    uint64_t until = kernel_clock_ns(CLOCK_MONOTONIC) + (is_short ? SHORT_NAP_NS : usual);
    const struct {
        uint64_t value;
        uint32_t *word;
        uint32_t flags, reserved;
    } words[] = {{doorbell, &channel->doorbell, WAITV_32_BITS, 0}, {asked, &GATE->asked, WAITV_32_BITS, 0}};
    struct timespec deadline = {until / nanoseconds(1, 0), until % nanoseconds(1, 0)};
    shared_store(channel->is_asleep, true);
    long result = syscall(SYS_FUTEX_WAITV, words, COUNT_OF(words), 0, &deadline, CLOCK_MONOTONIC);
    if (result < 0 && (errno == ENOSYS || errno == EPERM))
        system_call(futex, &channel->doorbell, FUTEX_WAIT, doorbell,
                    &(struct timespec){.tv_nsec = NAP_NS / 4});
    shared_store(channel->is_asleep, false);
}

// Closing the link without a word tells the server that the program is gone.
static void conclude(void) {
    gate_enter();
    sources_drain(NULL, 0);
    stillness_end();
    threads_sweep(false);
    program_publish_ending();
    bool has_no_profile = RUN->state == RUN_EXEC && fork_is_borrowing();
    if (!has_no_profile) link_is_up();
    gate_leave();
    link_close();
}

static void collect(void) {
    for (uint32_t named = 0; program_is_there();) {
        uint32_t doorbell = shared_load(channel->doorbell), asked = shared_load(GATE->asked);
        int pid = RUN->pid;
        gate_enter();
        sources_drain(NULL, 0);
        threads_sweep(false);
        if (shared_load(channel->has_missed_threads)) RUN->notices |= NOTICE_THREADS_MISSED;
        bool goes_on = requests_serve();
        gate_leave();
        if (!goes_on) return;
        if (!fork_is_borrowing() && !link_is_open()) return;
        if (named != LOCATION_COUNT && !fork_is_borrowing()) link_tell(LINK_CODE), named = LOCATION_COUNT;
        if (pid == RUN->pid) nap(doorbell, asked, stillness_is_on() || RUN->state == RUN_EXEC);
    }
    conclude();
}

static void detach(void) {
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigprocmask(SIG_SETMASK, &all, NULL);
    // It adopts its servers, which would else be the program's children if that is a container's first
    // process.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT}, NULL);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int main(int argc, char **argv) {
    struct stat link;
    if (fstat(SERVER_FD_LINK, &link) != 0 || !S_ISSOCK(link.st_mode)) {
        fputs("memq-collector is started by `memq run --native`, not by hand.\n", stderr);
        return 2;
    }
    detach();
    if (argc && !strcmp(argv[0], TRACER_NAME)) tracer_main();
    if (!program_attach())
        host_refuse("the native recorder cannot read the program's /proc/self/mem: is /proc mounted?");
    host_init();
    options_parse();
    begin_run();
    gate_enter();
    if (!link_start()) _exit(1);
    modules_update((struct heap_event){0, MAIN_THREAD, 0}, program_maps(), true);
    host_release_stderr();
    send(SERVER_FD_LINK, "", 1, MSG_NOSIGNAL);
    dup2(STDIN_FILENO, SERVER_FD_LINK);
    gate_leave();
    collect();
    _exit(0);
}
