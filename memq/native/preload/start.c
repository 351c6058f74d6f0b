// Starts the collector, and takes memq out of the program's environment.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "memq/native/preload/libraries.h"
#include "memq/native/preload/lifecycle.h"
#include "memq/native/preload/threads.h"
#include "memq/native/preload/waits.h"
#include "memq/process/host.h"
#include "memq/process/spawn.h"

#define OPTIONS_VARIABLE "MEMQ_OPTIONS="
#define PRELOAD_VARIABLE "LD_PRELOAD="
#define STATUS_OPTION "--memq-status-fd="

struct next_functions next;

static bool has_looked_up, has_started;

void host_warn(const char *format, ...) {
    char text[512] = "memq: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + strlen(text), sizeof text - sizeof "memq: ", format, arguments);
    va_end(arguments);
    size_t length = strlen(text);
    text[length] = '\n';
    system_call(write, STDERR_FILENO, text, length + 1);
}

int host_open_of_program(const char *name) {
    char path[32] = "/proc/self/";
    memcpy(path + strlen(path), name, strlen(name) + 1);
    return system_call(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

// Programs such as bash have a getenv and an unsetenv of their own.
static char **find_variable(const char *prefix) {
    char **variable = environ;
    while (*variable && strncmp(*variable, prefix, strlen(prefix)) != 0) variable++;
    return *variable ? variable : NULL;
}

static void remove_variable(char **variable) {
    for (; variable && *variable; variable++) variable[0] = variable[1];
}

static const char *own_path(void) {
    Dl_info own = {0};
    return dladdr(own_path, &own) ? own.dli_fname : "";
}

// What the program preloads, or where it looks for libraries, is not for the collector.
static int spawn_collector(int channel_fd, int status_fd) {
    static char path[PATH_MAX];
    const char *library = own_path();
    snprintf(path, sizeof path, "%.*smemq-collector", (int)(basename(library) - library), library);
    size_t count = 0;
    while (environ[count]) count++;
    char *environment[count + 1], **end = environment;
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LD_", strlen("LD_")) != 0) *end++ = *variable;
    *end = NULL;
    return spawn(&(struct spawn_order){
        path, environment, channel_fd, status_fd,
        system_call(fcntl, STDERR_FILENO, F_GETFD) < 0 || channel_fd == STDERR_FILENO ? -1 : STDERR_FILENO});
}

// `memq run` puts its descriptor first. Only the first process of a tree is ended for want of a profile.
static void start_recording(void) {
    char **variable = find_variable(OPTIONS_VARIABLE);
    const char *options = variable ? *variable + strlen(OPTIONS_VARIABLE) : "";
    int status_fd =
        strncmp(options, STATUS_OPTION, strlen(STATUS_OPTION)) ? -1 : atoi(options + strlen(STATUS_OPTION));
    int channel_fd = rings_create_channel(), socket = -1;
    if (channel_fd < 0) {
        host_warn("cannot create its shared memory (error %d); see `ulimit -f` and `ulimit -v`", -channel_fd);
    } else {
        recorder.channel->has_own_malloc = !span_has(libraries.own, (uint64_t)dlsym(RTLD_DEFAULT, "malloc"));
        socket = spawn_collector(channel_fd, status_fd);
    }
    kernel_close(&channel_fd);
    kernel_close(&status_fd);
    if (socket >= 0 && lifecycle_await_collector(socket))
        rings_begin();
    else if (strstr(options, "--memq-tree-started="))
        host_warn("process %ld gets no profile", system_call(getpid, 0));
    else
        system_call(exit_group, 1);
}

static void look_up_functions(void) {
#define LOOK_UP(name) next.name = dlsym(RTLD_NEXT, #name)
    LOOK_UP(free), LOOK_UP(malloc), LOOK_UP(calloc), LOOK_UP(realloc), LOOK_UP(malloc_usable_size);
    LOOK_UP(memalign), LOOK_UP(aligned_alloc), LOOK_UP(posix_memalign), LOOK_UP(valloc), LOOK_UP(pvalloc);
    LOOK_UP(mmap), LOOK_UP(mremap), LOOK_UP(munmap);
    threads_init();
    waits_init();
    lifecycle_init();
    has_looked_up = true;
}

// No second thread can exist before this has run, since pthread_create calls it.
bool entry_start(void) {
    if (has_started) return false;
    int error = errno;
    self.is_inside = true;
    if (!has_looked_up) look_up_functions();
    if ((has_started = environ)) {  // Otherwise libc has not started yet.
        libraries_init();
        start_recording();
    }
    self.is_inside = false;
    errno = error;
    return recorder.is_on;
}

// The original text stays as it is, for /proc/PID/environ.
static void remove_from_preload(void) {
    static char kept[4 * PATH_MAX] = PRELOAD_VARIABLE;
    char **variable = find_variable(PRELOAD_VARIABLE), *start = kept + strlen(kept), *end = start;
    if (!variable || strlen(*variable) >= sizeof kept - 1) return;
    const char *name = basename(own_path());
    for (const char *entry = *variable + strlen(PRELOAD_VARIABLE); *entry;) {
        size_t length = strcspn(entry, ": "), with_separator = length + (entry[length] != '\0');
        if (length < strlen(name) || memcmp(entry + length - strlen(name), name, strlen(name)) != 0)
            end = mempcpy(end, entry, with_separator);
        entry += with_separator;
    }
    if (end > start)
        *variable = kept;
    else
        remove_variable(variable);
}

static void prepare_environment(void) {
    static char child_options[MAX_OPTIONS_BYTES];
    char **options = find_variable(OPTIONS_VARIABLE);
    if (recorder.channel->traces_children && options) {
        *options = memcpy(child_options, recorder.channel->child_options,
                          strnlen(recorder.channel->child_options, sizeof child_options - 1));
    } else {
        remove_variable(options);
        remove_from_preload();
    }
}

static __attribute__((constructor)) void on_load(void) {
    if (!entry_enter()) return;
    int error = errno;
    prepare_environment();
    lifecycle_register();
    if (recorder.channel->pauses_at_start) lifecycle_stop_for(REQUEST_START, 0, ARCH_CALLER(), 0);
    errno = error;
    entry_leave();
}
