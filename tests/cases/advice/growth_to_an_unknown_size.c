// An array that is read from a stream cannot be reserved. It is complete before the peak, so the advice also offers to
// trim it. With ADVISED, it is trimmed.
// cc: -O0
#include <stdlib.h>

static volatile long sink;

static void use(long *item) {
    *item = 1;
    sink = *item;
}

// NOLINTBEGIN(*-realloc-usage)
static long *load(size_t count) {
    long *items = NULL;
    for (size_t size = 0, capacity = 0; size < count; size++) {
        if (size == capacity) items = realloc(items, (capacity = size ? 2 * size : 16) * sizeof *items);
        use(&items[size]);
    }
#ifdef ADVISED
    items = realloc(items, count * sizeof *items);
#endif
    return items;
}
// NOLINTEND(*-realloc-usage)

int main(void) {
    long *items = load(20000), *output = malloc(50000 * sizeof *output);
    for (int i = 0; i < 50000; i++) use(&output[i]);
    free(output);
    free(items);
    return 0;
}

// query: SELECT function, kind, peak_fall_bytes, instr(message, 'shrink it to fit') > 0 FROM findings
// expect: load|realloc_growth|102144|1
