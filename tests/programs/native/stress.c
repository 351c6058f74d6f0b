// Threads that allocate, reallocate and free each other's blocks, and map memory, while they come and go.
//
//     stress ROUNDS   prints the blocks and bytes that `churn` allocated; with 0 it goes on for ever
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { THREADS = 12, STEPS = 4000, SLOTS = 256 };

static void *_Atomic slots[SLOTS];
static _Atomic long blocks, bytes;

__attribute__((noinline)) static void *churn(void *argument) {
    unsigned seed = (unsigned long)argument;
    for (int step = 0; step < STEPS; step++) {
        size_t size = 1 + rand_r(&seed) % 600;
        void *block = atomic_exchange(&slots[rand_r(&seed) % SLOTS], NULL);
        block = realloc(block, size);
        free(atomic_exchange(&slots[rand_r(&seed) % SLOTS], block));
        blocks += 1;
        bytes += size;
        if (step % 500) continue;
        void *mapping = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(mremap(mapping, 4096, 65536, MREMAP_MAYMOVE), 65536);
    }
    return NULL;
}

int main(int argc, char **argv) {
    long rounds = argc > 1 ? atol(argv[1]) : 1;
    for (long round = 0; round < rounds || !rounds; round++) {
        pthread_t threads[THREADS];
        for (long i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, churn, (void *)(round * THREADS + i));
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < SLOTS; i++) free(slots[i]);
    printf("%ld %ld\n", blocks, bytes);
    return 0;
}
