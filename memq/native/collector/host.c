#include "memq/native/collector/host.h"

#include <fnmatch.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/native/collector/program.h"
#include "memq/recording/link.h"

static char **environment, *start_directory, *own_path;
static const char *tool_directory;
static struct stat released;  // the pipe; all zeros without one

void host_init(void) {
    size_t size = 0;
    char *text = program_file("environ", &size);
    char **variable = environment = text ? host_allocate((size + 1) * sizeof *environment) : environ;
    for (size_t at = 0; text && at < size; at += strlen(text + at) + 1) *variable++ = text + at;
    if (!size) free(text);
    start_directory = getcwd(NULL, 0);
    own_path = realpath("/proc/self/exe", NULL);
    tool_directory = own_path ? dirname(own_path) : "/";
    (void)!chdir("/");  // Keeps no file system from being unmounted.
}

void host_release_stderr(void) {
    struct stat status;
    if (fstat(STDERR_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        released = status;
    dup2(SERVER_FD_STDERR, STDERR_FILENO);
}

// A pipe is borrowed from the program for each message, as long as that is still its standard error.
static void say(const char *format, va_list arguments) {
    int fd = released.st_ino ? program_probe(PROBE_STDERR, 0, 0).fd : dup(STDERR_FILENO);
    struct stat status;
    char *text;
    if (fstat(fd, &status) == 0 &&
        (!released.st_ino || (status.st_ino == released.st_ino && status.st_dev == released.st_dev)) &&
        vasprintf(&text, format, arguments) >= 0) {
        dprintf(fd, "memq: %s\n", text);
        free(text);
    }
    kernel_close(&fd);
}

void host_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void host_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    _exit(1);
}

void *host_allocate(size_t size) {
    void *memory = calloc(1, size + !size);
    if (!memory) host_out_of_memory(size);
    return memory;
}

void host_free(void *memory) { free(memory); }

char *host_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) host_out_of_memory(1);
    va_end(arguments);
    return text;
}

bool host_matches(const char *pattern, const char *text) { return fnmatch(pattern, text, 0) == 0; }

int host_hide_fd(int fd) { return fd; }

char *const *host_environment(void) { return environment; }

const char *host_start_directory(void) { return start_directory; }

const char *host_tool_directory(void) { return tool_directory; }

// The collector never waits at the gate for a pause to end: see requests.c.
bool host_is_interrupted(void) { return false; }

void host_end_wait(void) {}
