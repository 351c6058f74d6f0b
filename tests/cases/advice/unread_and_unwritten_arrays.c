// A hash table clears its cells and leaves its entries unset, but one number sizes both, so they are one finding.
// With ADVISED, it takes that advice.
// cc: -O0
#include <stdlib.h>

#ifdef ADVISED
enum { CAPACITY = 2 };
#else
enum { CAPACITY = 16 };
#endif
enum { TABLES = 1000, USED = 2 };

struct table {
    long *cells, *entries;
};

static volatile long sink;

static void init(struct table *table) {
    table->cells = malloc(CAPACITY * sizeof(long));
    table->entries = malloc(CAPACITY * sizeof(long));
    for (int i = 0; i < CAPACITY; i++) table->cells[i] = -1;
}

int main(void) {
    static struct table tables[TABLES];
    for (struct table *table = tables; table < tables + TABLES; table++) {
        init(table);
        for (int i = 0; i < USED; i++) table->entries[i] = table->cells[i], sink = table->entries[i];
    }
    return 0;
}

// query: SELECT function, kind, bytes, peak_fall_bytes FROM findings WHERE kind <> 'duplicate'
// expect: init|unread|224000|224000
