// MEMQ_TYPE counts from the call on, and a block that takes a freed one's address has its own type.
// cc: -O1
// memq: --collect=variables
#include <memq.h>
#include <stdlib.h>

typedef struct { long count, sum; } bucket;
bucket *unused;

__attribute__((noipa)) static void mark(volatile long *words) {
    for (int i = 0; i < 2000; i += 2) words[i] = 1;
}

int main(void) {
    void *labelled = malloc(16000);
    mark(labelled);
    MEMQ_TYPE(labelled, "bucket");
    mark(labelled);
    free(labelled);
    void *other = malloc(16000);
    mark(other);
    MEMQ_TYPE(other, "struct misspelt");
    mark(other);
    free(other);
}

// query: SELECT field, writes FROM fields WHERE type = 'bucket'
// expect: count|1000
// expect: sum|0
// query: SELECT message LIKE '%`struct misspelt`%' FROM notices WHERE kind = 'unknown_type'
// expect: 1
