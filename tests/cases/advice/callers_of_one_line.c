// A wrapper's advice goes to its callers. Memory is seen to be reused though each of many distant callers is a site
// of its own, and waste counts at the peak only for the blocks that were live then.
// cc: -O0
#include <stdlib.h>
#include <string.h>

static volatile char sink;

static char *use(char *block, size_t size) {
    memset(block, 1, size);
    for (size_t i = 0; i < size; i++) sink = block[i];
    return block;
}
static char *xmalloc(size_t size) { return malloc(size); }
static char *held(void) { return use(xmalloc(1000000), 1000); }
static void early(void) { free(use(xmalloc(500000), 1000)); }
static void scratch(int depth) {  // NOLINT(misc-no-recursion)
    if (depth)
        scratch(depth - 1);
    else
        free(use(malloc(10000), 10000));
}
static void ten_times(void) {
    for (int i = 0; i < 10; i++) scratch(14);
}
static void *volatile lost;
static void leak(void) { lost = malloc(70), lost = NULL; }

#define FOUR(call) ((call), (call), (call), (call))

int main(void) {
    early();
    char *block = held();
    FOUR(FOUR(ten_times()));
    free(block);
    leak();
    return 0;
}

// query: SELECT function, kind, bytes, peak_bytes FROM findings ORDER BY line
// expect: held|unwritten|999000|999000
// expect: early|unwritten|499000|0
// expect: scratch|recycled|1590000|0
// expect: leak|leak|70|0
