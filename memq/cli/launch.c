#include "memq/cli/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memq/cli/native_launch.h"
#include "memq/cli/printable.h"
#include "memq/client/connect.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/progress.h"
#include "memq_config.h"

enum { STOP_CHECK_MS = 500 };

struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

// Blocked, so that wait_for() takes them in turn and no handler is needed.
static sigset_t awaited_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGHUP, SIGINT, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) sigaddset(&set, numbers[i]);
    return set;
}

static void take_signals(struct signal_state *before) {
    sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &before->mask);
    // Where SIGCHLD is ignored, a child leaves no status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before->on_child);
}

static void restore_signals(const struct signal_state *before) {
    sigaction(SIGCHLD, &before->on_child, NULL);
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

static _Noreturn void become_valgrind(const char *tool_dir, char *const *arguments, int status_fd) {
    size_t count = 0;
    while (arguments[count]) count++;
    char *own[] = {MEMQ_VALGRIND, "--tool=memq", new_text("--memq-status-fd=%d", status_fd)};
    char **command = new_array(COUNT_OF(own) + count + 1, sizeof *command);
    memcpy(mempcpy(command, own, sizeof own), arguments, count * sizeof *command);
    setenv("VALGRIND_LIB", tool_dir, true);
    execvp(command[0], command);
    say("cannot run %s: %s", command[0], strerror(errno));
    _exit(STATUS_RUN_FAILED);
}

// A native program stays a zombie for now, in which its collector can read how it ended.
static void wait_for(pid_t child, bool is_native, struct launch_outcome *outcome) {
    sigset_t awaited = awaited_signals();
    siginfo_t ending = {0};
    while (waitid(P_PID, child, &ending, WEXITED | WNOHANG | (is_native ? WNOWAIT : 0)) == 0 &&
           !ending.si_pid) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number == SIGTERM || number == SIGHUP) kill(child, number);
    }
    // A signal for the whole group may still be pending here, though the program has answered it.
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0) {
    }
    outcome->signal = ending.si_code == CLD_EXITED ? 0 : ending.si_status;
    outcome->status = outcome->signal ? 128 + outcome->signal : ending.si_status;
}

static void read_event(const char *line, struct launch_outcome *outcome) {
    json_t *event = json_loads(line, 0, NULL);
    const char *name = reply_text(event, "event"), *profile = reply_text(event, "profile");
    if (name && strcmp(name, "started") == 0)
        outcome->server_pid = (pid_t)json_integer_value(json_object_get(event, "server_pid"));
    if (name && strcmp(name, "warning") == 0) {
        progress_end();
        say_lines(reply_text(event, "message"));
    }
    if (name && strcmp(name, "failed") == 0) outcome->explained = true;
    if (name && strcmp(name, "saved") == 0 && profile) outcome->profile = allocated(strdup(profile));
    json_decref(event);
}

static bool is_stopped(pid_t pid) {
    char *path = new_text("/proc/%d/stat", pid), state = 0;
    FILE *file = fopen(path, "re");
    free(path);
    bool is_read = file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1;
    if (file) fclose(file);
    return is_read && state == 'T';
}

static bool await_event(int fd, struct launch_outcome *outcome) {
    while (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, STOP_CHECK_MS) <= 0) {
        if (!is_stopped(outcome->server_pid)) continue;
        say("the server is stopped; it saves the profile after `kill -CONT %d`. The program's exit status "
            "was %d",
            outcome->server_pid, outcome->status);
        outcome->explained = true;
        return false;
    }
    return true;
}

// After a kill, the server is still saving when the program is gone.
static void read_events(FILE *events, struct launch_outcome *outcome) {
    char *line = NULL;
    size_t capacity = 0;
    setvbuf(events, NULL, _IONBF, 0);  // Or poll() would miss what is buffered.
    progress_begin("saving the profile");
    while (!outcome->profile && !outcome->explained && await_event(fileno(events), outcome) &&
           getline(&line, &capacity, events) > 0)
        read_event(line, outcome);
    progress_end();
    free(line);
}

bool launch(const char *tool_dir, char *const *arguments, char *const *native_program,
            struct launch_outcome *outcome, struct picoql_error *error) {
    *outcome = (struct launch_outcome){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail_on_file(error, "make", "a pipe");
    FILE *events = allocated(fdopen(ends[0], "r"));
    struct signal_state before;
    take_signals(&before);
    pid_t child = fork();
    if (child == 0) {
        restore_signals(&before);
        // The copy outlives exec, and is not mistaken for a standard descriptor that was closed.
        int status_fd = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1);
        if (!native_program) become_valgrind(tool_dir, arguments, status_fd);
        native_launch_exec(tool_dir, arguments, native_program, status_fd);
        say("cannot run %s: %s", *native_program, strerror(errno));
        _exit(STATUS_RUN_FAILED);
    }
    if (child < 0) fail_on_file(error, "start", native_program ? *native_program : MEMQ_VALGRIND);
    close(ends[1]);
    if (child > 0) wait_for(child, native_program, outcome);
    restore_signals(&before);
    read_events(events, outcome);
    fclose(events);
    if (child > 0 && native_program) waitpid(child, NULL, WNOHANG);
    return child > 0;
}
