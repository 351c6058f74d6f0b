#include "memq/native/collector/probes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/arch/native.h"
#include "memq/common/array.h"
#include "memq/process/host.h"
#include "memq/process/kernel.h"

char *probes_read_whole(int fd, size_t *size) {
    char *text = NULL;
    size_t used = 0;
    for (size_t capacity = 0;;) {
        if (used == capacity && !(text = realloc(text, (capacity = 2 * capacity + 4096) + 1)))
            host_out_of_memory(capacity);
        ssize_t more = pread(fd, text + used, capacity - used, used);
        if (more <= 0) break;
        used += more;
    }
    text[used] = '\0';
    if (size) *size = used;
    return text;
}

char *probes_read_file(int folder, const char *name, size_t *size) {
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    char *text = fd < 0 ? NULL : probes_read_whole(fd, size);
    kernel_close(&fd);
    return text;
}

// A few calls fail with EINTR after any stop. Those of preload/waits.c never come to that.
static enum probe_outcome look(int tid, struct probe_result *result) {
    int status;
    pid_t changed = waitpid(tid, &status, __WALL | WNOHANG);
    if (changed == 0) return PROBE_NOT_YET;
    if (changed < 0 || !WIFSTOPPED(status)) return PROBE_FAILED;
    result->value = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
    struct user_regs_struct registers;
    struct iovec place = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &place) != 0) return PROBE_DONE;
    result->thread_pointer = arch_traced_registers(&registers, result->registers);
    if (arch_restart_call(&registers)) ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &place);
    return PROBE_DONE;
}

static enum probe_outcome find_wait(int folder, int tid, uint64_t *sp) {
    char *path = host_format("task/%d/syscall", tid), *text = probes_read_file(folder, path, NULL);
    enum probe_outcome outcome = !text || !*text ? PROBE_FAILED : *text == 'r' ? PROBE_NOT_YET : PROBE_DONE;
    long number = 0;
    if (outcome == PROBE_DONE && sscanf(text, "%ld %*s %*s %*s %*s %*s %*s %" SCNx64, &number, sp) < 2)
        outcome = PROBE_NOT_YET;  // It waits for a page.
    if (number == __NR_futex) *sp = 0;
    free(text);
    free(path);
    return outcome;
}

static enum probe_outcome read_status(int folder, uint64_t *status) {
    enum { FLAGS_FIELD = 9, EXIT_CODE_FIELD = 52, PF_EXITING = 4 };
    char *text = probes_read_file(folder, "stat", NULL), *rest = text ? strrchr(text, ')') : NULL;
    int number = 2;
    bool is_exiting = false;
    for (const char *field; (field = strsep(&rest, " ")) && number <= EXIT_CODE_FIELD; number++) {
        if (number == FLAGS_FIELD) is_exiting = strtoul(field, NULL, 10) & PF_EXITING;
        if (number == EXIT_CODE_FIELD) *status = atoi(field);
    }
    free(text);
    return number <= EXIT_CODE_FIELD ? PROBE_FAILED : is_exiting ? PROBE_DONE : PROBE_NOT_YET;
}

struct probe_result probes_perform(int folder, int pidfd, struct probe probe) {
    static const char *const files[] = {PROBED_FILES};
    struct probe_result result = {.fd = -1};
    switch (probe.kind) {
    case PROBE_STOP:
        if (ptrace(PTRACE_SEIZE, probe.tid, 0, 0) != 0) break;
        ptrace(PTRACE_INTERRUPT, probe.tid, 0, 0);
        result.outcome = PROBE_DONE;
        break;
    case PROBE_LOOK: result.outcome = look(probe.tid, &result); break;
    case PROBE_RELEASE:
        if (ptrace(PTRACE_DETACH, probe.tid, 0, (long)probe.argument) == 0) result.outcome = PROBE_DONE;
        break;
    case PROBE_WAIT: result.outcome = find_wait(folder, probe.tid, &result.value); break;
    case PROBE_STATUS: result.outcome = read_status(folder, &result.value); break;
    case PROBE_OPEN:
        if ((size_t)probe.argument < COUNT_OF(files))
            result.fd = openat(folder, files[probe.argument],
                               (probe.argument == PROBED_ROOT ? O_PATH : O_RDONLY) | O_CLOEXEC);
        break;
    case PROBE_STDERR: result.fd = system_call(pidfd_getfd, pidfd, STDERR_FILENO, 0); break;
    default: break;
    }
    if (result.fd < 0) result.fd = -1;
    return result;
}
