// --collect=errors leaves a basic block at a load of undefined bits. The other analyses still count each access
// and each iteration once.
// cc: -O0 -Wno-maybe-uninitialized
// cc: -O1 -Wno-maybe-uninitialized
// memq: --collect=all
// query: SELECT name, reads, writes FROM variables WHERE name IN ('before', 'after', 'local') ORDER BY name
// expect: after|0|1000
// expect: before|0|1000
// expect: local|0|2000
// query: SELECT function, iterations FROM loops WHERE function IN ('copy', 'walk') ORDER BY function
// expect: copy|1000
// expect: walk|1000
// query: SELECT sum(bytes) FROM flows WHERE consumer = 'copy' AND object_kind = 'heap'
// expect: 4000
// query: SELECT count(*) FROM errors
// expect: 0
#include <stdlib.h>

enum { COUNT = 1000 };

static volatile int before, after, sink;

static __attribute__((noinline)) void copy(const volatile int *from) {
    volatile int local __attribute__((unused));
    for (int i = 0; i < COUNT; i++) {
        before = i;
        local = i;
        sink = from[i];
        local = i;
        after = i;
    }
}

// With optimisation, the load is the first instruction of the loop.
static __attribute__((noinline)) void walk(const volatile int *from, const volatile int *end) {
    do sink = *from++;
    while (from < end);
}

int main(void) {
    int *numbers = malloc(COUNT * sizeof *numbers);
    for (int i = 0; i < COUNT; i += 3) numbers[i] = i;
    copy(numbers);
    walk(numbers, numbers + COUNT);
    free(numbers);
    return 0;
}
