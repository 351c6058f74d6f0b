// A function that hands out pieces of a block gets a finding that suggests --pool-fn. One that looks pieces up
// does not, nor does a wrapper of malloc.
// cc: -O0
// cc: -O2
#include <stdlib.h>

#define NOIPA __attribute__((noipa))

struct arena { char *base; size_t used; };

NOIPA void *arena_take(struct arena *arena, size_t size) {
    void *block = arena->base + arena->used;
    arena->used += size;
    return block;
}

NOIPA long *pool_entry(long *entries, int index) { return &entries[2 * index]; }

NOIPA void *checked_alloc(size_t size) { return malloc(size); }

int main(void) {
    struct arena arena = {malloc(16000), 0};  // line 22
    long *entries = malloc(16000), sum = 0;
    for (int i = 0; i < 2000; i++) entries[i] = i;
    for (int i = 0; i < 500; i++) {
        *(long *)arena_take(&arena, 32) = i;
        sum += *pool_entry(entries, i);
        free(checked_alloc(1024));
    }
    free(entries), free(arena.base);
    return !sum;
}

// query: SELECT function, line, bytes, message LIKE '%--pool-fn=''arena_take(%' FROM findings WHERE kind = 'pool'
// expect: main|22|16000|1
