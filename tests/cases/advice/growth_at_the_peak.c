// Growth takes off the peak the spare room and the old block that were live then. Trimming is offered only for many
// containers, since a single one has made its peak before it can be trimmed.
// cc: -O0
// cc: -O2
#include <stdlib.h>
#include <string.h>
#define NOIPA __attribute__((noipa))

static volatile char sink;

NOIPA static void use(char *block, size_t size) {
    memset(block, 1, size);
    for (size_t i = 0; i < size; i++) sink = block[i];
}
// NOLINTBEGIN(*-realloc-usage, *.Malloc)
NOIPA static char *many(void) {
    char *block = NULL;
    for (size_t size = 64; size <= 512; size *= 2) use(block = realloc(block, size), size < 512 ? size : 300);
    return block;
}
NOIPA static char *trimmed(void) {
    char *block = malloc(20000);
    use(block, 20000);
    return realloc(block, 19000);
}
// NOLINTEND(*-realloc-usage, *.Malloc)
NOIPA static char *one(void) {
    char *block = NULL;
    for (size_t size = 1024; size <= 1 << 20; size *= 2) {
        char *larger = malloc(size);
        for (size_t i = 0; block && i < size / 2; i++) ((volatile char *)larger)[i] = block[i];
        free(block);
        use(block = larger, size < 1 << 20 ? size : 600000);
    }
    return block;
}

int main(void) {
    static char *blocks[1000];
    for (volatile int i = 0; i < 10; i++) free(trimmed());
    for (int i = 0; i < 1000; i++) blocks[i] = many();
    free(one());
    for (int i = 0; i < 1000; i++) free(blocks[i]);
    return 0;
}

// query: SELECT function, kind, goal, peak_bytes, instr(message, 'shrink') > 0 FROM findings ORDER BY line
// expect: many|realloc_growth|footprint|212000|1
// expect: one|container_growth|footprint|972864|0
// query: SELECT count(*) FROM findings WHERE instr(message, 'factor')
// expect: 0
