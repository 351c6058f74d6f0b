// Prints how glibc's allocator answers unusual requests, which must be the same under memq.
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>

#include "apart.h"

#define SHOW(expression) (errno = 0, show(#expression, (long)(expression)))

static void show(const char *what, long value) { printf("%s: %ld, errno %d\n", what, value, errno); }

static size_t in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static int narrow_in_use(void) {
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return mallinfo().uordblks + mallinfo().hblkhd;
}

int main(void) {
    static volatile size_t too_much = SIZE_MAX / 4, odd = 48, zero;
    static void *block, *blocks[1000];
    SHOW(!opaque_or_null(calloc(too_much, 64)));
    SHOW(!opaque_or_null(malloc(too_much)));
    SHOW(!opaque_or_null(valloc(too_much)));
    SHOW(!opaque_or_null(pvalloc(too_much)));
    SHOW(!opaque_or_null(reallocarray(NULL, too_much, 64)));
    SHOW(posix_memalign(&block, odd, 10));
    SHOW(posix_memalign(&block, 4, 10));
    SHOW(posix_memalign(&block, 64, too_much));
    SHOW((uintptr_t)opaque_or_null(memalign(odd, 10)) % 64);
    SHOW(!opaque_or_null(memalign(zero, 10)));
    SHOW(!(block = aligned_alloc(64, 10)));
    SHOW(!opaque_or_null(realloc(opaque_or_null(block), too_much)));
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI)
    SHOW(!opaque_or_null(realloc(opaque_or_null(block), zero)));
    SHOW(!opaque_or_null(realloc(opaque_or_null(NULL), zero)));
    SHOW(malloc_usable_size(NULL));
    SHOW(mallopt(M_ARENA_MAX, 2));

    size_t before = in_use(), mapped = mallinfo2().hblkhd;
    for (int i = 0; i < 1000; i++) blocks[i] = malloc(i ? 1000 : 1000000);
    SHOW((in_use() - before) / 100000);
    SHOW((mallinfo2().hblkhd - mapped) / 100000);
    SHOW((size_t)narrow_in_use() == in_use());
    for (int i = 0; i < 1000; i++) free(blocks[i]);
    SHOW((in_use() - before) / 100000);
    return 0;
}
