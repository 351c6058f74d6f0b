// A server with a thread and a phase for each request, which come without end. It answers each line of input
// with how many there have been.
#include <memq.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long requests;

static void *serve(void *unused) {
    for (size_t size = 100; size <= 1000; size += 100) {
        void *volatile block = malloc(size);
        free(block);
    }
    return unused;
}

static void *accept_requests(void *unused) {
    for (pthread_t thread; pthread_create(&thread, NULL, serve, NULL) == 0;) {
        MEMQ_PHASE("request");
        pthread_join(thread, NULL);
        __atomic_add_fetch(&requests, 1, __ATOMIC_RELAXED);
    }
    abort();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, accept_requests, NULL);
    while (getchar() == '\n' && printf("%lu\n", __atomic_load_n(&requests, __ATOMIC_RELAXED)) > 0)
        fflush(stdout);
    return 0;
}
