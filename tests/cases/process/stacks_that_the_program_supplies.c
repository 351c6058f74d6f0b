// A thread's stack is carved out of a mapping, a global or a frame. What lies below it there is no stack.
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { DATA = 1 << 16, STACK = 1 << 17 };

struct area {
    void *volatile kept;
    volatile long counter;
    char rest[DATA - 16];
    char stack[STACK];
} __attribute__((aligned(4096)));

static struct area global;

__attribute__((noipa)) static void count(volatile long *counter) {
    for (int i = 0; i < 1000; i++) ++*counter;
}

static void *work(void *area) {
    count(&((struct area *)area)->counter);
    return NULL;
}

__attribute__((noipa)) static void run_in(struct area *area) {
    pthread_attr_t attributes;
    pthread_t thread;
    area->kept = malloc(777);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, area->stack, STACK);
    if (pthread_create(&thread, &attributes, work, area) != 0) abort();
    pthread_join(thread, NULL);
}

int main(void) {
    struct area local = {0};
    run_in(mmap(NULL, sizeof global, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    run_in(&global);
    run_in(&local);
    count(&local.counter);
    free(local.kept);
    return 0;
}

// query: SELECT object_kind, sum(writes) FROM accesses WHERE function = 'count' GROUP BY 1 ORDER BY 1
// expect: global|1000
// expect: mmap|1000
// expect: stack|2000
// query: SELECT count(*), min(size) > 120000, max(size) <= 131072 FROM objects WHERE kind = 'stack' AND thread_id > 1
// expect: 3|1|1
// query: SELECT count(*) FROM objects WHERE kind = 'stack' AND thread_id = 1 AND freed_at IS NULL
// expect: 1
// query: SELECT kind, count(*) FROM leaks WHERE size = 777 GROUP BY 1
// expect: reachable|2
// query: SELECT count(*) FROM notices WHERE kind = 'stack_guessed'
// expect: 0
