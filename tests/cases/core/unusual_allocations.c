// Empty and aligned blocks keep the size requested; failed requests make no object and free none.
#include <stdint.h>
#include <stdlib.h>

static void *volatile kept[4];
static volatile size_t too_much = SIZE_MAX / 4;

__attribute__((noipa)) static void empty(void) { kept[0] = malloc(0); }  // NOLINT(*.UnixAPI)

__attribute__((noipa)) static int aligned(void) {
    void *page = NULL;
    kept[1] = aligned_alloc(64, 192);
    int error = posix_memalign(&page, 4096, 100);
    kept[2] = page;
    return error;
}

__attribute__((noipa)) static int refused(void) {
    return !(kept[3] = malloc(too_much)) && !(kept[3] = calloc(too_much, 64)) && !(kept[3] = realloc(kept[1], too_much));
}

int main(void) {
    empty();
    if (aligned() || !refused()) return 1;
    ((volatile char *)kept[1])[191] = 1;
    free(kept[0]);
    free(kept[3]);  // NULL
    return 0;
}

// query: SELECT function, size, freed_at IS NULL, writes, unwritten_bytes FROM objects WHERE kind = 'heap' AND function IN ('empty', 'aligned', 'refused') ORDER BY size
// expect: empty|0|0|0|0
// expect: aligned|100|1|0|100
// expect: aligned|192|1|1|191
// query: SELECT address % 4096 FROM objects WHERE function = 'aligned' AND size = 100
// expect: 0
// query: SELECT sum(allocs), sum(frees), sum(allocated_bytes) FROM sites WHERE kind = 'heap' AND function IN ('empty', 'aligned', 'refused')
// expect: 3|1|292
// query: SELECT allocated_bytes BETWEEN 292 AND 1000000, allocs - frees = live_objects FROM process
// expect: 1|1
