// A lost list, a lost cycle, an interior pointer and a global give the four kinds of leak.
#include <stdlib.h>

static void *volatile cache;
static char *volatile cursor;

__attribute__((noipa)) static void *node(size_t size, void *next) {
    void *volatile *p = calloc(1, size);
    p[0] = next;
    return (void *)p;
}

__attribute__((noipa)) static void build(void) {
    node(101, node(102, node(103, NULL)));
    void *volatile *ring = node(200, NULL);  // NOLINT(*.Malloc)
    ring[0] = node(200, node(200, (void *)ring));
    cursor = (char *)node(300, NULL) + 50;
    cache = node(401, node(402, NULL));
}

// Overwrites stale pointers on the stack and in registers.
__attribute__((noipa)) static void scrub(void) {
    volatile long pad[2048];
    for (int i = 0; i < 2048; i++) pad[i] = 0;
    void *volatile last = malloc(1 + pad[0]);
    free(last);
}

int main(void) {
    build();
    scrub();
    return 0;
}

// query: SELECT size, kind, count(*) FROM leaks WHERE function = 'node' GROUP BY size, kind ORDER BY size, kind
// expect: 101|definite|1
// expect: 102|indirect|1
// expect: 103|indirect|1
// expect: 200|definite|1
// expect: 200|indirect|2
// expect: 300|possible|1
// expect: 401|reachable|1
// expect: 402|reachable|1
