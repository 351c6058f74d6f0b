// A library for ctypes, which calls back into Python and has a bug.
#include <stdlib.h>

void *call_back(void (*callback)(void));
int read_past_end(size_t size);

void *call_back(void (*callback)(void)) {
    callback();
    void *volatile block = malloc(7777);
    return block;
}

int read_past_end(size_t size) {
    volatile unsigned char *block = calloc(size, 1);
    int value = block[size];
    free((void *)block);
    return value;
}
