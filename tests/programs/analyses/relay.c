// Data that passes between functions and threads, in amounts that can be checked by hand.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "apart.h"

enum { PAGE = 4096, CELLS = 100000, ROUNDS = 1000, WORKERS = 2 };

static volatile char first[40], second[24];
static volatile long tallies[8] __attribute__((aligned(64)));
static volatile long total[8] __attribute__((aligned(64)));

APART static void produce(volatile char *bytes, int count) {
    for (int i = 0; i < count; i++) bytes[i] = 1;
}

APART static int consume(const volatile char *bytes, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += bytes[i];
    return sum;
}

APART static void through_heap(void) {
    char *cells = malloc(CELLS);
    produce(cells, CELLS);
    consume(cells, CELLS);
    consume(cells, CELLS);
    free(cells);
}

APART static void through_stack(void) {
    char cells[1000];
    for (int i = 0; i < 200; i++) {
        produce(cells, sizeof cells);
        consume(cells, sizeof cells);
    }
}

APART static char *map(char *address, size_t pages) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
    return mmap(address, pages * PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
}

// Of four pages, the first is moved, the second mapped anew, the third unmapped and the last left alone.
APART static void through_mappings(void) {
    const size_t page = PAGE;
    char *pages = map(NULL, 4);
    produce(pages, 4 * PAGE);
    consume(mremap(pages, page, 2 * page, MREMAP_MAYMOVE), 2 * PAGE);
    consume(map(pages + page, 1), PAGE);
    munmap(pages + 2 * page, page);
    consume(pages + 3 * page, PAGE);
}

struct worker {
    pthread_t thread;
    volatile long *tally, *slot;
};

APART static void *work(void *argument) {
    const struct worker *worker = argument;
    volatile long *own = calloc(1, sizeof *own);
    for (int i = 0; i < ROUNDS; i++) {
        ++*worker->tally;
        ++*worker->slot;
        ++*own;
        __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
    }
    return (void *)own;
}

// The main thread sets up the workers' counters, and sums them.
APART static long between_threads(void) {
    struct worker workers[WORKERS];
    long *slots = aligned_alloc(64, 64), sum = 0;
    void *results[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (struct worker){.tally = &tallies[i], .slot = &slots[i]};
        tallies[i] = slots[i] = 0;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i].thread, &results[i]);
    for (int i = 0; i < WORKERS; i++) {
        sum += tallies[i] + slots[i];
        free(results[i]);
    }
    free(slots);
    return sum;
}

int main(void) {
    through_heap();
    through_stack();
    through_mappings();
    produce(first, sizeof first);
    produce(second, sizeof second);
    consume(first, sizeof first);
    consume(second, sizeof second);
    long sum = between_threads();
    puts("ready");
    fflush(stdout);
    getchar();
    return sum != 2L * WORKERS * ROUNDS;
}
