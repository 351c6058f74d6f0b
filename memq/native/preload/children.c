// libc's functions of these families call each other directly, so each is interposed.
#include "memq/native/preload/children.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "memq/native/preload/entry.h"

#define INTERPOSED(X)                                                                                        \
    X(execve) X(execvpe) X(fexecve) X(execveat) X(posix_spawn) X(posix_spawnp) X(system) X(popen)
#define DECLARE(name) static __typeof__(name) *next_##name;
#define LOOK_UP(name) next_##name = dlsym(RTLD_NEXT, #name);

INTERPOSED(DECLARE)

void children_init(void) { INTERPOSED(LOOK_UP) }

static void note_child(void) {
    if (!entry_enter()) return;
    rings_send(self.producer, (struct event){.kind = EVENT_CHILD});
    entry_leave();
}

// A child of vfork has its parent's memory, and so its ring. One that tries several paths counts once.
static void note_exec(enum request request) {
    static int latest_child;
    if (!entry_enter()) return;
    int pid = system_call(getpid, 0);
    if (pid == recorder.channel->pid)
        rings_request(self.producer, request, 0);
    else if (__atomic_exchange_n(&latest_child, pid, __ATOMIC_RELAXED) != pid)
        rings_send(self.producer, (struct event){.kind = EVENT_CHILD});
    entry_leave();
}

#define EXEC(name, ...)                                                                                      \
    note_exec(REQUEST_EXEC);                                                                                 \
    int result = next_##name(__VA_ARGS__);                                                                   \
    note_exec(REQUEST_EXEC_FAILED);                                                                          \
    return result

EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
    EXEC(execve, path, argv, envp);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[]) {
    EXEC(execvpe, file, argv, envp);
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[]) { EXEC(fexecve, fd, argv, envp); }

EXPORTED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    EXEC(execveat, fd, path, argv, envp, flags);
}

EXPORTED int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

EXPORTED int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
                     bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *each = first; each; each = va_arg(counted, const char *)) count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, has_environment ? va_arg(rest, char *const *) : environ);
}

#define EXEC_LIST(exec, path, has_environment)                                                               \
    va_list rest;                                                                                            \
    va_start(rest, arg);                                                                                     \
    int result = exec_list(exec, path, arg, rest, has_environment);                                          \
    va_end(rest);                                                                                            \
    return result

EXPORTED int execl(const char *path, const char *arg, ...) { EXEC_LIST(execve, path, false); }

EXPORTED int execle(const char *path, const char *arg, ...) { EXEC_LIST(execve, path, true); }

EXPORTED int execlp(const char *file, const char *arg, ...) { EXEC_LIST(execvpe, file, false); }

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    note_child();
    return next_posix_spawn(pid, path, file_actions, attrp, argv, envp);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    note_child();
    return next_posix_spawnp(pid, file, file_actions, attrp, argv, envp);
}

EXPORTED int system(const char *command) {
    note_child();
    return next_system(command);
}

EXPORTED FILE *popen(const char *command, const char *modes) {
    note_child();
    return next_popen(command, modes);
}
