// Many threads each read all of a table of 4 MiB that the main thread has filled: reading_threads THREADS.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { WORDS = (4 << 20) / sizeof(uint64_t), MAX_THREADS = 400 };

static void *read_all(void *table) {
    for (size_t i = 0; i < WORDS; i++)
        if (((const uint64_t *)table)[i] != i) abort();
    return NULL;
}

int main(int argc, char **argv) {
    static pthread_t threads[MAX_THREADS];
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (!count || count > MAX_THREADS) return 2;
    uint64_t *table = malloc(WORDS * sizeof *table);
    if (!table) abort();
    for (size_t i = 0; i < WORDS; i++) table[i] = i;
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, read_all, table)) abort();
    for (size_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
    free(table);
    return 0;
}
