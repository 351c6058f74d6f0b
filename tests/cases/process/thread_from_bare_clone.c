// Nothing says where the stack of a thread that libc did not start begins.
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>

static char stack[1 << 16] __attribute__((aligned(16)));
static volatile int is_done;

static int work(void *unused) {
    is_done = 1;
    return unused != NULL;
}

int main(void) {
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    if (clone(work, stack + sizeof stack, flags, NULL) < 0) abort();
    while (!is_done) sched_yield();
    return 0;
}

// query: SELECT (SELECT count(*) FROM threads), count(*) FROM notices WHERE kind = 'stack_guessed'
// expect: 2|1
