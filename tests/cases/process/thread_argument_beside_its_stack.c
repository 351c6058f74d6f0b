// The thread's function and argument add up to an address near its descriptor, as a stack's start and size do.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static struct {
    volatile long counter;
    char stack[1 << 17] __attribute__((aligned(4096)));
} worker;

static void *work(void *unused) {
    for (volatile long *volatile counter = &worker.counter; *counter < 1000;) ++*counter;
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, worker.stack, sizeof worker.stack);
    uintptr_t distance = (uintptr_t)worker.stack + sizeof worker.stack - (uintptr_t)work;
    if (pthread_create(&thread, &attributes, work, (void *)distance) != 0) abort();
    return pthread_join(thread, NULL);
}

// query: SELECT size <= 131072 FROM objects WHERE kind = 'stack' AND thread_id = 2
// expect: 1
// query: SELECT sum(writes) FROM accesses WHERE function = 'work' AND object_kind = 'global'
// expect: 1000
