// Calls that differ only in their lines. With -DMOVED, those lines are elsewhere.
#include <stdlib.h>

void *volatile kept;

static inline __attribute__((always_inline)) void inlined(size_t size) { kept = malloc(size); }

static __attribute__((noinline)) void called(size_t size) { kept = malloc(size); }

int main(void) {
    kept = malloc(1);
#ifdef MOVED
#line 500
    kept = NULL;
#endif
    kept = malloc(2);
    inlined(3);
    inlined(4);
    called(5);
    called(6);
    return 0;
}
