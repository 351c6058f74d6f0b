// Prints what a program can find out about itself, which the native recorder must not change.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern void *mallocx(size_t size, int flags) __attribute__((weak));

static void *volatile kept;

static void list(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder)) count++;
    printf("%s: %d\n", path, count);
    if (folder) closedir(folder);
}

int main(void) {
    printf("errno %d, dlerror %d, mallocx %d\n", errno, dlerror() != NULL, mallocx != NULL);
    errno = EDOM;
    for (int i = 0; i < 200000; i++) free(kept = malloc(1 + i % 999));
    printf("errno %d, floating point %d\n", errno, fetestexcept(FE_ALL_EXCEPT));
    kept = malloc((size_t)1 << 60);
    printf("%p, errno %d\n", kept, errno);
    list("/proc/self/fd");
    list("/proc/self/task");
    printf("wait %d, %d %d\n", wait(NULL), getenv("LD_PRELOAD") != NULL, getenv("MEMQ_OPTIONS") != NULL);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d%d", action.sa_handler == SIG_DFL, sigismember(&blocked, number));
    }
    closefrom(3);
    kept = malloc(4321);
    return 0;
}
