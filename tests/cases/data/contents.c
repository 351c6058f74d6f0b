// Blocks are equal by what was written to them, to their last byte, also while counting is off.
// cc: -O0
// memq: --collect-atstart=no
#include <stdlib.h>
#include <string.h>

#define NOIPA __attribute__((noipa))

enum { LARGE = 200000 };

static void *volatile kept[1000];
static int count;

NOIPA static char *keep(char *block) { return kept[count++] = block; }

NOIPA static void make_tails(int i) { ((char *)memset(keep(malloc(LARGE)), 1, LARGE))[LARGE - 1] = (char)(i % 3); }

NOIPA static void make_zeros(int i) { ((char *)memset(keep(malloc(LARGE + i)), 0, LARGE))[LARGE - 1] = i == 0; }

NOIPA static void make_untouched(void) { keep(calloc(1, LARGE)); }

NOIPA static void make_swapped(int i) { ((long *)keep(calloc(4, sizeof(long))))[i] = 1; }  // NOLINT(*.MallocSizeof)

NOIPA static void make_sizes(int i) { memset(keep(calloc(1, 8 + i)), 1, 8); }

NOIPA static void make_lost(void) { memset(keep(malloc(LARGE)), 1, LARGE), kept[--count] = NULL; }

// malloc may leave an earlier block's bytes behind the name.
NOIPA static void make_names(int i) {
    free(keep(memset(malloc(4000), 1 + i, 4000)));
    strcpy(keep(malloc(4000)), "name");  // NOLINT(*.strcpy)
}

int main(void) {
    for (int i = 0; i < 4; i++) make_lost();
    for (int i = 0; i < 4; i++) make_tails(i), make_zeros(i), make_untouched(), make_swapped(i), make_sizes(i);
    for (int i = 0; i < 400; i++) make_names(i);
    return 0;
}

// query: SELECT function, live_objects, distinct_contents, duplicate_bytes, zero_bytes FROM duplicates WHERE function GLOB 'make_*' ORDER BY 1
// expect: make_lost|4|1|600000|0
// expect: make_names|400|1|1596000|0
// expect: make_sizes|4|4|0|0
// expect: make_swapped|4|4|0|0
// expect: make_tails|4|3|200000|0
// expect: make_untouched|4|1|600000|0
// expect: make_zeros|4|4|0|600006
// query: SELECT kind, function, bytes, count, goal FROM findings WHERE kind IN ('duplicate', 'zeros')
// expect: zeros|make_zeros|600000|3|footprint
