// Makes every pool request. Each function's blocks are named after what should become of them.
#include <memq.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

#include "apart.h"

static char in_data[4096];

static void *take(void *pool, char *address, size_t size, const char *name) {
    VALGRIND_MEMPOOL_ALLOC(pool, address, size);
    MEMQ_NAME(address, name);
    return address;
}

// The addresses are constants, and two blocks share 16 bytes.
APART static void in_static_buffer(void) {
    VALGRIND_MALLOCLIKE_BLOCK(in_data, 10, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(in_data + 10, 20, 0, 1);
    MEMQ_NAME(in_data, "static");
    MEMQ_NAME(in_data + 10, "static zeroed");
    *(volatile char *)&in_data[9] = 1;
    write_bytes(in_data + 10, 5);
    VALGRIND_FREELIKE_BLOCK(in_data, 0);
    *(volatile char *)&in_data[9] = 1;
}

APART static void resized(void) {
    char *block = in_data + 1024;
    VALGRIND_MALLOCLIKE_BLOCK(block, 40, 0, 1);
    MEMQ_NAME(block, "resized");
    write_bytes(block, 30);
    VALGRIND_RESIZEINPLACE_BLOCK(block, 40, 100, 0);
    read_bytes(block, 10);
}

APART static void nested(void) {
    char *host = opaque(malloc(1000));
    MEMQ_NAME(host, "host");
    VALGRIND_CREATE_MEMPOOL_EXT(host, 0, 0, VALGRIND_MEMPOOL_METAPOOL | VALGRIND_MEMPOOL_AUTO_FREE);
    char *outer = take(host, host + 100, 500, "outer");
    VALGRIND_MALLOCLIKE_BLOCK(outer, 50, 0, 0);
    MEMQ_NAME(outer, "inner freed");
    VALGRIND_MALLOCLIKE_BLOCK(outer + 50, 60, 0, 0);
    MEMQ_NAME(outer + 50, "inner freed with outer");
    write_bytes(host, 1000);
    VALGRIND_FREELIKE_BLOCK(outer, 0);
    read_bytes(outer, 50);
    VALGRIND_MEMPOOL_FREE(host, outer);
    take(host, host + 700, 70, "destroyed");
    VALGRIND_DESTROY_MEMPOOL(host);
    if (VALGRIND_MEMPOOL_EXISTS(host)) abort();
}

APART static void trimmed(void) {
    char *pool = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    VALGRIND_CREATE_MEMPOOL(pool, 0, 0);
    take(pool, pool, 100, "trimmed away");
    take(pool, pool + 100, 100, "inside");
    take(pool, pool + 200, 100, "cut");
    VALGRIND_MEMPOOL_TRIM(pool, pool + 100, 130);
    VALGRIND_MOVE_MEMPOOL(pool, pool + 1);
    if (VALGRIND_MEMPOOL_EXISTS(pool) || !VALGRIND_MEMPOOL_EXISTS(pool + 1)) abort();
    take(pool + 1, pool + 1000, 11, "changed");
    VALGRIND_MEMPOOL_CHANGE(pool + 1, pool + 1000, pool + 2000, 22);
}

static void *volatile *volatile slots;

// A pool block keeps a heap block alive.
APART static void holding(void) {
    slots = (void *volatile *)(in_data + 2048);
    VALGRIND_MALLOCLIKE_BLOCK(slots, 8, 0, 0);
    MEMQ_NAME(slots, "holder");
    slots[0] = malloc(77);
}

APART static void unknown(void) {
    VALGRIND_FREELIKE_BLOCK(in_data + 3000, 0);
    VALGRIND_MEMPOOL_FREE(in_data, in_data + 3000);
    VALGRIND_DESTROY_MEMPOOL(in_data);
    VALGRIND_MALLOCLIKE_BLOCK(NULL, 10, 0, 0);
}

int main(void) {
    in_static_buffer();
    resized();
    nested();
    trimmed();
    holding();
    unknown();
    return 0;
}
