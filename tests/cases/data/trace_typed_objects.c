// A field is traced in globals, in each element of a block and in pool blocks, with no more than MEMQ_TYPE.
// memq: --trace-writes=item.count
#include <memq.h>
#include <stdlib.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#define NOIPA __attribute__((noipa))

struct item { int key, count; } spare[3];

NOIPA static void set(struct item *item, int count) { item->key = 1, item->count = count; }

static struct item *many, *untyped;
static char *pool;

int main(void) {
    many = calloc(100, sizeof *many), untyped = calloc(1, sizeof *untyped);
    pool = calloc(1, 64);
    set(many, -1);
    MEMQ_TYPE(many, "struct item");
    VALGRIND_MALLOCLIKE_BLOCK(pool + 20, sizeof *many, 0, 1);
    MEMQ_TYPE(pool + 20, "struct item");
    set(&spare[2], 1), set(&many[99], 2), set((struct item *)(pool + 20), 3), set(untyped, -1);
    set((struct item *)pool, -1);
    int ends[2];
    return pipe(ends) || write(ends[1], (int[]){0, 4, 0, 5}, 16) != 16 || read(ends[0], &many[98], 16) != 16;
}

// query: SELECT o.kind, iif(o.kind = 'global', NULL, w.address - o.address), old_value, new_value FROM traced_writes w JOIN objects o ON o.id = w.object_id ORDER BY w.id
// expect: global||0|1
// expect: heap|796|0|2
// expect: pool|4|0|3
// expect: heap|788|0|4
// expect: heap|796|2|5
// query: SELECT kind FROM notices WHERE kind GLOB 'trace*'
// expect: trace_incomplete
