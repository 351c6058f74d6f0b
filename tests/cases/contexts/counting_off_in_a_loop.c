// A loop that counting was turned off in may have dependences that nobody saw, so it is never called parallel.
// memq: --collect=loops --collect-atstart=no
#include <memq.h>

#define NOIPA __attribute__((noipa))

static volatile int cells[100], carried;

NOIPA static void unseen(int i) {
    MEMQ_COUNTING(0);
    carried = carried * 3 + i;
    MEMQ_COUNTING(1);
}

NOIPA static void with_gaps(void) {
    for (int i = 0; i < 100; i++) {
        cells[i] = i;
        if (i % 10 == 5) unseen(i);
    }
}

NOIPA static void whole(void) {
    for (int i = 0; i < 100; i++) cells[i] = i;
}

int main(void) {
    whole();
    MEMQ_COUNTING(1);
    with_gaps();
    whole();
    return 0;
}

// query: SELECT function, verdict, reason FROM loops WHERE function IN ('whole', 'with_gaps') ORDER BY 1
// expect: whole|parallel|
// expect: with_gaps||counting was turned off inside it
// query: SELECT iterations FROM loops WHERE function = 'whole'
// expect: 100
