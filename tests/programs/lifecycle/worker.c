// Takes the steps that its arguments name, as a daemon does on its way down from root.
#include <grp.h>
#include <memq.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void *volatile latest;

// All blocks but the last are lost.
static __attribute__((noinline)) int keep(long count) {
    for (long i = 0; i < count; i++) latest = malloc(100);
    return 0;
}

// Only the child takes the later steps.
static int hand_over(void) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) return 0;
    exit(waitpid(child, &status, 0) != child || status);
}

static int await_line(void) {
    printf("%d\n", getpid());
    fflush(stdout);
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n';) continue;
    return 0;
}

static int take(const char *step, const char *value, char **rest) {
    if (!strcmp(step, "fork")) return hand_over();
    if (!strcmp(step, "drop")) return setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY);
    if (!strcmp(step, "seteuid")) return seteuid(strtol(value, NULL, 10));
    if (!strcmp(step, "setruid")) return setreuid(strtol(value, NULL, 10), -1);
    if (!strcmp(step, "chroot")) return chroot(value) || chdir("/");
    if (!strcmp(step, "keep")) return keep(strtol(value, NULL, 10));
    if (!strcmp(step, "wait")) return await_line();
    if (!strcmp(step, "exec")) return execv(*rest, rest);
    if (strcmp(step, "save") != 0) return 1;
    MEMQ_SAVE(value);
    return 0;
}

int main(int count, char **steps) {
    for (int i = 1; i < count; i++) {
        char *value = steps[i], *step = strsep(&value, "=");
        if (take(step, value ? value : "", steps + i + 1) != 0) return 1;
    }
    return 0;
}
