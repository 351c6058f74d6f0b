// A declared pool's blocks are undefined when new and inaccessible when freed. The allocator's own use of its
// free list and headers is no error.
//
// memq: --collect=errors --pool-fn='get(size)' --pool-fn='get_clear(size)' --pool-fn='put(ptr)' --pool-fn='resize(ptr, size)' --alloc-fn=count_spare
// cc: -O0
// cc: -O2
#include <stdlib.h>
#include <string.h>

#define NOIPA __attribute__((noipa))

struct slot { size_t size; union { struct slot *next; char bytes[120]; }; };
static struct slot *slab, *spare;
static int used;
static volatile int sink;

NOIPA void *get(size_t size) {
    struct slot *slot = spare ? spare : &slab[used++];
    if (spare) spare = spare->next;
    slot->size = size;
    return slot->bytes;
}

NOIPA void *get_clear(size_t size) { return memset(get(size), 0, size); }

NOIPA void put(void *block) {
    struct slot *slot = (struct slot *)((size_t *)block - 1);
    if (slot != spare) slot->next = spare, spare = slot;
}

NOIPA void *resize(void *block, size_t size) {
    struct slot *slot = &slab[used++];
    slot->size = size;
    return memcpy(slot->bytes, block, ((size_t *)block)[-1]);
}

NOIPA int count_spare(void) {
    int count = 0;
    for (struct slot *slot = spare; slot; slot = slot->next) count++;
    return count;
}

NOIPA static void use(volatile long *value) { if (*value) sink++; }

NOIPA static void tidy(void) {
    for (int i = 0; i < 20; i++) {
        long *set = get(16), *clear = get_clear(100);
        set[0] = i;
        use(set), use(clear + 11);
        set = resize(set, 32);
        use(set);
        put(set), put(clear);
        sink += count_spare();
    }
}

NOIPA static void reads_what_the_last_owner_left(void) {
    long *first = get(16);
    first[1] = 1;
    put(first);
    long *second = get(16);  // line 61
    use(second + 1);
}

NOIPA static void reads_what_was_never_set_before_a_resize(void) {
    long *block = resize(get(16), 32);  // line 66
    use(block + 1);
}

NOIPA static void writes_after_free(void) {
    volatile long *block = get(24);
    put((void *)block);
    block[2] = 1;  // line 73
}

NOIPA static void reads_after_resize(void) {
    volatile long *block = get_clear(8);
    resize((void *)block, 16);
    sink = block[0];  // line 79
}

NOIPA static void frees_twice(void) {
    void *block = get(8);
    put(block);
    put(block);  // line 85
    sink++;
}

int main(void) {
    slab = calloc(100, sizeof *slab);
    tidy();
    reads_what_the_last_owner_left();
    reads_what_was_never_set_before_a_resize();
    writes_after_free();
    reads_after_resize();
    frees_twice();
    return 0;
}

// query: SELECT kind, function, iif(origin_kind ISNULL, line, origin_line), origin_kind, count FROM errors ORDER BY id
// expect: undefined_branch|use|61|pool|1
// expect: undefined_branch|use|66|pool|1
// expect: use_after_free|writes_after_free|73||1
// expect: use_after_free|reads_after_resize|79||1
// expect: double_free|frees_twice|85||1
// query: SELECT sum(allocs), sum(frees), sum(reallocs) FROM sites WHERE kind = 'pool' AND function = 'tidy'
// expect: 60|60|20
// query: SELECT kind FROM notices WHERE kind GLOB 'pool*'
// expect: pool_fn_unknown_block
