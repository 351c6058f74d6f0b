// Arrays that one number sizes are one finding, also those that alone are too small for one. A buffer that is
// allocated with them, but has another share to spare, is not of that size.
// With ADVISED, the arrays take their advice.
// cc: -O0
// cc: -O2
#include <stdlib.h>
#include <string.h>
#define NOIPA __attribute__((noipa))

#ifdef ADVISED
enum { CAPACITY = 4 };
#else
enum { CAPACITY = 16 };
#endif
enum { TABLES = 1000, USED = 4 };

struct table {
    void *keys, *values, *hashes, *name;
};

static volatile char sink;

NOIPA static void use(char *block, size_t size) {
    memset(block, 1, size);
    for (size_t i = 0; i < size; i++) sink = block[i];
}
NOIPA static void init(struct table *table) {
    table->keys = malloc(CAPACITY * sizeof(long double));
    table->values = malloc(CAPACITY * sizeof(long));
    table->hashes = malloc(CAPACITY * sizeof(int));
    table->name = malloc(200);
}

int main(void) {
    static struct table tables[TABLES];
    for (struct table *table = tables; table < tables + TABLES; table++) {
        init(table);
        use(table->keys, USED * sizeof(long double));
        use(table->values, USED * sizeof(long));
        use(table->hashes, USED * sizeof(int));
        use(table->name, 90);
    }
    return 0;
}

// query: SELECT kind, line, count, peak_fall_bytes, instr(message, 'Lines 28 to 30') > 0 FROM findings
// expect: unwritten|28|3000|336000|1
// expect: unwritten|31|1000|110000|0
