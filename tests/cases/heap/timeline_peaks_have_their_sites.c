// Each brief spike keeps its moment and its sites while intervals merge, and `objects` agrees with every row.
#include <stdlib.h>

static void *volatile kept[8];
static void *volatile block;

__attribute__((noipa)) static void churn(void) {
    for (int i = 0; i < 500; i++) {
        kept[i % 8] = realloc(kept[i % 8], 100 + i % 61);
        for (volatile int work = 0; work < 2000; work++) {}
    }
}

__attribute__((noipa)) static void parse(void) { free(block = malloc(3000000)); }

__attribute__((noipa)) static void decode(void) { free(block = malloc(5000000)); }

int main(void) {
    churn();
    parse();
    churn();
    decode();
    churn();
    parse();
    churn();
    return 0;
}

// query: SELECT group_concat(function || ' ' || live_bytes) FROM (SELECT s.function, p.live_bytes FROM site_timeline_peaks p JOIN sites s ON s.id = site_id WHERE p.live_bytes > 1000000 ORDER BY at)
// expect: parse 3000000,decode 5000000,parse 3000000
// query: SELECT count(*) FROM timeline_peaks t, process p WHERE at = peak_at AND t.live_bytes = peak_bytes
// expect: 1
// query: SELECT count(*) > 3, sum(live_bytes <> (SELECT max_live_bytes FROM timeline WHERE at >= p.at ORDER BY at LIMIT 1)) FROM timeline_peaks p
// expect: 1|0
// query: WITH o AS MATERIALIZED (SELECT size, allocated_at, freed_at FROM objects WHERE kind = 'heap') SELECT count(*) > 250, sum((live_bytes, live_objects) <> (SELECT total(size), count(*) FROM o WHERE allocated_at <= at AND ifnull(freed_at > at, 1))) FROM (SELECT at, live_bytes, live_objects FROM timeline UNION ALL SELECT at, live_bytes, live_objects FROM timeline_peaks)
// expect: 1|0
