// Changes every kind of record without end, so that a kill or a query can land in the middle of any update.
#include <dlfcn.h>
#include <memq.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

enum { SLOTS = 512, PAGE = 4096, POOL_BLOCK = 64 };

static char *blocks[SLOTS];
static unsigned seed = 1;

static unsigned draw(unsigned limit) { return rand_r(&seed) % limit; }

static void replace(char **block) {
    size_t size = 1 + draw(draw(64) ? 200 : 100000);
    if (draw(4)) {
        free(*block);
        *block = NULL;
    }
    char *grown = realloc(*block, size);
    if (!grown) abort();
    *block = memset(grown, 1, size / 2);
    if (!draw(8)) MEMQ_NAME(grown, "named");
}

// Each path through here is another call stack, and so another site.
static __attribute__((noinline)) unsigned descend(unsigned path) {
    if (path > 1) return path & 1 ? descend(path / 2) + 1 : descend(path / 2) * 3;
    replace(&blocks[draw(SLOTS)]);
    return seed;
}

static void use_pool(void) {
    char *pool = mmap(NULL, 3L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (char *block = pool; block < pool + PAGE; block += POOL_BLOCK) {
        VALGRIND_MALLOCLIKE_BLOCK(block, POOL_BLOCK / 2, 0, 0);
        *block = 1;
        if (draw(2)) VALGRIND_FREELIKE_BLOCK(block, 0);
    }
    munmap(pool + PAGE, PAGE);
    munmap(pool, 3L * PAGE);
}

static void *work(void *unused) {
    for (int i = 0; i < 2000; i++) descend(draw(512));
    use_pool();
    return unused;
}

static void on_signal(int number) { (void)number; }

int main(void) {
    signal(SIGUSR1, on_signal);
    puts("ready");
    fflush(stdout);
    for (;;) {
        pthread_t thread;
        MEMQ_PHASE("round");
        if (pthread_create(&thread, NULL, work, NULL) == 0) pthread_join(thread, NULL);
        raise(SIGUSR1);
        if (!draw(32)) dlclose(dlopen("libresolv.so.2", RTLD_NOW));
    }
}
