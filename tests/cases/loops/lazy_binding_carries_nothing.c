// A loop whose passes are the first to call two library functions is independent, though the dynamic loader
// binds them meanwhile. What a library function itself carries still counts.
// cc: -O1 -fno-builtin -Wl,-z,lazy
// memq: --collect=loops
#include <stdlib.h>

#define NOIPA __attribute__((noipa))

static volatile long out[100];

NOIPA static void independent(int n) {
    for (int i = 0; i < n; i++) out[i] = i < 50 ? abs(i) : labs(i);
}
NOIPA static void seeded(int n) {
    for (int i = 0; i < n; i++) out[i] = lrand48();
}

int main(void) {
    independent(100);
    seeded(100);
    return 0;
}

// query: SELECT function, carried, EXISTS (SELECT 1 FROM dependences WHERE loop_id = l.id) FROM loops l WHERE function IN ('independent', 'seeded') GROUP BY 1, 2, 3 ORDER BY 1
// expect: independent|0|0
// expect: seeded|1|1
