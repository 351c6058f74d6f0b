// A joined or detached thread holds neither its argument nor its result. One that awaits its join holds its
// result, and leaks what libc made for it. One that still runs holds its variables.
// cc: -O1 -pthread
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static __thread void *volatile own;
static volatile int is_waiting;

static void *result_of(void *size) { return malloc((size_t)size); }

static void *wait_for_ever(void *unused) {
    own = malloc(104);
    is_waiting = 1;
    pause();
    return unused;
}

static int thread_count(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && strncmp(line, "Threads:", 8) != 0) continue;
    fclose(status);
    return atoi(line + 8);
}

int main(void) {
    pthread_t waiting, unjoined, detached, joined;
    pthread_create(&waiting, NULL, wait_for_ever, NULL);
    pthread_create(&unjoined, NULL, result_of, (void *)103);
    pthread_create(&detached, NULL, result_of, (void *)102);
    pthread_create(&joined, NULL, result_of, (void *)101);
    pthread_detach(detached);
    pthread_join(joined, NULL);
    while (!is_waiting || thread_count() > 2) sched_yield();
    return 0;
}

// query: SELECT size, kind FROM leaks WHERE size BETWEEN 101 AND 103 ORDER BY size
// expect: 101|definite
// expect: 102|definite
// expect: 103|reachable
// query: SELECT kind, root FROM leaks WHERE size = 104
// expect: reachable|thread-local storage of thread 2
// query: SELECT line FROM leaks WHERE kind = 'possible'
// expect: 34
