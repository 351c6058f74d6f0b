// The macros of memq.h work natively, also in a program that is not position-independent.
// memq: --native
// cc: -O2
// cc: -O0 -fno-pie -no-pie
#include <memq.h>
#include <stdlib.h>
#include <unistd.h>

static char *volatile table;

int main(void) {
    long long live = 0;
    MEMQ_PHASE("load");
    table = malloc(100000);
    MEMQ_NAME(table + 50000, "a name that is longer than one event");
    MEMQ_TYPE(table, "struct row");
    MEMQ_PHASE("serve");
    table = realloc(table, 300000);
    MEMQ_COUNTING(0);
    if (MEMQ_QUERY("SELECT sum(size) FROM leaks WHERE kind = 'reachable'", &live) || live != 300000) return 1;
    if (!MEMQ_QUERY("SELECT nothing", &live)) return 2;
    MEMQ_SAVE("snapshot");
    return access("snapshot", R_OK) ? 3 : 0;
}

// query: SELECT o.size, o.name, s.type FROM objects o JOIN sites s ON s.id = o.site_id WHERE o.kind = 'heap' ORDER BY 1
// expect: 100000|a name that is longer than one event|struct row
// expect: 300000|a name that is longer than one event|
// query: SELECT name, allocated_bytes FROM phases WHERE name IN ('load', 'serve')
// expect: load|100000
// expect: serve|300000
