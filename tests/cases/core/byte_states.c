// Unwritten, untouched and unread bytes differ between malloc and calloc, and survive a realloc.
#include <stdlib.h>

static volatile char sink;

// Writes bytes 0 to 39, then reads bytes 30 to 49.
__attribute__((noipa)) static void use(volatile char *p) {
    for (int i = 0; i < 40; i++) p[i] = 1;
    for (int i = 30; i < 50; i++) sink = p[i];
}

int main(void) {
    char *raw = malloc(101), *zeroed = calloc(102, 1), *grown = malloc(103);
    use(raw), use(zeroed), use(grown);
    grown = realloc(grown, 5000);
    ((volatile char *)grown)[4000] = 1;
    free(raw);  // NOLINT(*.Malloc)
    return 0;
}

// query: SELECT size, reads, writes, unwritten_bytes, untouched_bytes, unread_bytes FROM objects WHERE function = 'main' AND size IN (101, 102, 5000) ORDER BY size
// expect: 101|20|40|61|51|30
// expect: 102|20|40|0|52|30
// expect: 5000|0|1|4959|4949|31
// query: SELECT byte_offset, s.size, written, read FROM shadow s JOIN objects o ON o.id = s.object_id WHERE o.function = 'main' AND o.size = 102 ORDER BY byte_offset
// expect: 0|30|1|0
// expect: 30|10|1|1
// expect: 40|10|0|1
// expect: 50|52|0|0
// query: SELECT old.size, old.reads, old.writes, old.freed_at IS NOT NULL, new.freed_at IS NULL, old.site_id <> new.site_id FROM objects new JOIN objects old ON old.id = new.previous_id WHERE new.size = 5000
// expect: 103|20|40|1|1|1
// The 103-byte block is not the last of its chain, so the sites leave it out.
// query: SELECT sum(allocs), sum(frees), sum(unwritten_bytes), sum(unread_bytes) FROM sites WHERE kind = 'heap' AND function = 'main'
// expect: 4|2|5020|91
