// Replaces the same few blocks without end, in one thread and one phase, so that only the count of
// allocations grows.
#include <stdlib.h>

enum { SLOTS = 512, LARGEST = 2000 };

static void *blocks[SLOTS];

int main(void) {
    for (unsigned seed = 1;;) {
        void **block = &blocks[rand_r(&seed) % SLOTS];
        free(*block);
        *block = malloc(1 + rand_r(&seed) % LARGEST);
    }
}
