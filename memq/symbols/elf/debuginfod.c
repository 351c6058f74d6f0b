// Each download runs in a child process, which a timer ends. libdebuginfod's own timeout does not cover a
// connection that is never answered, and a query that its caller cancels is cached as a miss. The child also
// keeps libcurl out of the server.
#include "memq/symbols/elf/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// As in libdebuginfod, a timeout is the time in which the next 100 KiB must arrive.
enum { PROGRESS_BYTES = 100 << 10, DEFAULT_TIMEOUT_SECONDS = 10, TIMEOUT_AFTER_STALL_US = 200000 };

struct outcome {
    int error;
    char path[PIPE_BUF - sizeof(int)];
};

// Only the child uses these.
static struct itimerval timeout;
static long next_progress;

// A file that is in the cache is found without a call of this.
static int restart_timer(debuginfod_client *client, long done, long total) {
    (void)client, (void)total;
    if (done < next_progress) return 0;
    next_progress = done + PROGRESS_BYTES;
    setitimer(ITIMER_REAL, &timeout, NULL);
    return 0;
}

static void prepare_timer(bool has_stalled) {
    const char *seconds = getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
    if (has_stalled)
        timeout.it_value.tv_usec = TIMEOUT_AFTER_STALL_US;
    else
        timeout.it_value.tv_sec = seconds && *seconds ? strtol(seconds, NULL, 10) : DEFAULT_TIMEOUT_SECONDS;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
}

#define FROM_LIBRARY(library, function) ((__typeof__(function) *)dlsym(library, #function))

static struct outcome ask_servers(const uint8_t *build_id, size_t size) {
    void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
    debuginfod_client *client = library ? FROM_LIBRARY(library, debuginfod_begin)() : NULL;
    if (!client) return (struct outcome){.error = ELIBACC};
    FROM_LIBRARY(library, debuginfod_set_progressfn)(client, restart_timer);
    char *path;
    int result = FROM_LIBRARY(library, debuginfod_find_debuginfo)(client, build_id, size, &path);
    struct outcome outcome = {.error = result < 0 ? -result : 0};
    if (result >= 0) snprintf(outcome.path, sizeof outcome.path, "%s", path);
    return outcome;
}

static struct outcome ask_in_child(const uint8_t *build_id, size_t size, bool has_stalled) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return (struct outcome){.error = errno};
    pid_t child = fork();
    struct outcome outcome = {.error = child < 0 ? errno : ETIME};
    if (child == 0) {
        prepare_timer(has_stalled);
        outcome = ask_servers(build_id, size);
        _exit(write(ends[1], &outcome, sizeof outcome) < 0);
    }
    close(ends[1]);
    (void)TEMP_FAILURE_RETRY(read(ends[0], &outcome, sizeof outcome));
    close(ends[0]);
    if (child > 0) (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return outcome;
}

char *debuginfod_fetch(struct debug_search *search, const uint8_t *build_id, size_t size) {
    const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!urls || !urls[strspn(urls, " ")]) return NULL;
    struct outcome outcome = ask_in_child(build_id, size, search->has_stalled);
    if (outcome.error == ETIME) search->has_stalled = true;
    if (outcome.error && outcome.error != ENOENT) search->download_error = outcome.error;
    return outcome.error ? NULL : strdup(outcome.path);
}
