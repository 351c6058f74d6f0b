// --alignment holds for every way to get a block, and failures stay failures.
// memq: --alignment=128
#include <malloc.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 4;

int main() {
    for (size_t size = 1; size < 100000; size *= 3) kept = realloc(kept, size);
    kept = malloc(24);
    kept = calloc(3, 8);
    kept = memalign(32, 24);
    kept = operator new(24);
    kept = operator new(24, std::align_val_t(32));
    kept = pvalloc(1);
    if (pvalloc(too_much) || errno != ENOMEM) return 1;
    try {
        kept = operator new(too_much);
    } catch (const std::bad_alloc &) {
        return 0;
    }
    return 2;
}

// The last of them is the exception.
// query: SELECT count(*), sum(address % 128) FROM objects WHERE kind = 'heap' AND function = 'main'
// expect: 18|0
