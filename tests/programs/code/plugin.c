// A library whose one function is named by -DNAME, and allocates -DSIZE bytes.
#include <stdlib.h>

#ifndef NAME
#define NAME plugin
#define SIZE 1
#endif

void *kept;

long NAME(void) {
    kept = malloc(SIZE);
    return SIZE;
}
