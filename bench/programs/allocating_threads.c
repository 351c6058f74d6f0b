// allocating_threads THREADS BLOCKS_EACH bare|used
//
// Each thread keeps replacing its 1,000 blocks of 16 to 512 bytes, from four sites that are ten calls deep.
// With `used` it also fills and hashes each block, and with `bare` it does nothing else.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1000, DEPTH = 8, MAX_THREADS = 64 };

static long blocks_each;
static bool uses_blocks;

static void use(char *block, size_t size) {
    unsigned hash = 2166136261;
    memset(block, 'a', size);
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((volatile char *)block)[i]) * 16777619;
    block[0] = (char)hash;
}

// NOLINTNEXTLINE(misc-no-recursion)
static __attribute__((noinline)) char *make(int depth, unsigned choice) {
    size_t size = choice % 4 < 2 ? 16 + choice / 4 % 497 : choice % 4 == 2 ? 48 : 22;
    char *block = depth             ? make(depth - 1, choice)
                  : choice % 4 == 0 ? malloc(size)
                  : choice % 4 == 1 ? calloc(1, size)
                  : choice % 4 == 2 ? aligned_alloc(16, size)
                                    : strdup("a key of twenty bytes");
    if (!block) abort();
    if (uses_blocks && !depth) use(block, size);
    block[depth] = 1;
    return block;
}

static void *work(void *unused) {
    char *blocks[SLOTS] = {0};
    unsigned seed = 1;
    for (long i = 0; i < blocks_each; i++) {
        char **block = &blocks[rand_r(&seed) % SLOTS];
        free(*block);
        *block = make(DEPTH, rand_r(&seed));
    }
    for (int i = 0; i < SLOTS; i++) free(blocks[i]);
    return unused;
}

int main(int count, char **arguments) {
    long thread_count = count == 4 ? strtol(arguments[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS) return 2;
    blocks_each = strtol(arguments[2], NULL, 10);
    uses_blocks = !strcmp(arguments[3], "used");
    pthread_t threads[MAX_THREADS];
    for (int i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0) return 1;
    for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    return 0;
}
