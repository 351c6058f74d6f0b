// `lifetimes` counts the blocks that `objects` has dropped too.
// memq: --keep-freed=10
#include <stdlib.h>

void *volatile last;

__attribute__((noipa)) static void early(void) {
    for (int i = 0; i < 5000; i++) free(last = malloc(i % 2 ? 31 : 32));
}

int main(void) {
    void *old = last = malloc(1);
    early();
    free(old);
    return 0;
}

// query: SELECT l.min_size, sum(l.frees), min(l.min_lifetime) < 100 FROM lifetimes l JOIN sites s ON s.id = site_id WHERE function = 'early' GROUP BY 1
// expect: 16|2500|1
// expect: 32|2500|1
// query: SELECT l.min_size, l.frees, s.min_lifetime BETWEEN l.min_lifetime AND 10 * l.min_lifetime - 1 FROM lifetimes l JOIN sites s ON s.id = site_id WHERE function = 'main'
// expect: 1|1|1
