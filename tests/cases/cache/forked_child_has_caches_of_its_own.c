// A forked child's misses are its own: it leaves the parent's caches and counts alone.
// cc: -O1
// memq: --collect=cache --D1=32768,8,64 --LL=1048576,16,64
#include <sys/wait.h>
#include <unistd.h>
#define NOIPA __attribute__((noipa))

static volatile char block[4096 * 64] __attribute__((aligned(64)));

NOIPA static void sweep(void) {
    for (unsigned i = 0; i < sizeof block; i += 64) block[i] = 1;
}

int main(void) {
    if (!fork()) {
        sweep();
        _exit(0);
    }
    wait(0);
    sweep();
    return 0;
}

// query: SELECT d1_write_misses, ll_misses FROM access_misses WHERE function = 'sweep' AND object_kind = 'global'
// expect: 4096|4096
