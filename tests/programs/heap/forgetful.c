// Leaks in the commonest way: the pointers were in frames that have ended, where those of `exit` now lie.
#include "apart.h"

enum { BLOCKS = 64 };

APART static void forget(void) {
    void *volatile blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(1000);
    (void)blocks[0];
}

int main(void) {
    void *volatile blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(1);
    forget();
    free(blocks[0]);
    return 0;
}
