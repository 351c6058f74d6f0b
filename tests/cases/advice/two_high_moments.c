// The peak falls only as far as the next highest moment, unless the same change lowers that one too.
// With ADVISED, `output` takes its advice.
// cc: -O0
// cc: -O2
#include <stdlib.h>
#include <string.h>
#define NOIPA __attribute__((noipa))

#ifdef ADVISED
enum { OUTPUT_BYTES = 100000 };
#else
enum { OUTPUT_BYTES = 1000000 };
#endif

static volatile char sink;

NOIPA static char *use(char *block, size_t size) {
    memset(block, 1, size);
    for (size_t i = 0; i < size; i++) sink = block[i];
    return block;
}
NOIPA static char *table(void) { return use(malloc(300000), 100000); }
NOIPA static void input(void) { free(use(malloc(950000), 950000)); }
NOIPA static void output(void) { free(use(malloc(OUTPUT_BYTES), 100000)); }

int main(void) {
    char *kept = table();
    input();
    output();
    free(kept);
    return 0;
}

// query: SELECT function, peak_bytes, peak_fall_bytes FROM findings ORDER BY line
// expect: table|200000|200000
// expect: output|900000|50000
