// The C library's allocator functions, in front of whichever allocator the program has. The operators of the
// C++ library call these.
#include <malloc.h>

#include "memq/native/preload/blocks.h"
#include "memq/native/preload/libraries.h"

// Until the next functions are known, only dlsym can ask for memory, and it can do without.
#define ALLOCATE(function, named, size, ...)                                                                 \
    if (!entry_enter()) return next.function ? next.function(__VA_ARGS__) : NULL;                            \
    void *block = next.function(__VA_ARGS__);                                                                \
    blocks_allocated(block, size, CALL_OF(named));                                                           \
    entry_leave();                                                                                           \
    return block

EXPORTED void *malloc(size_t size) {
    if (blocks_passes_over(size)) return next.malloc(size);
    ALLOCATE(malloc, malloc, size, size);
}

EXPORTED void *calloc(size_t nmemb, size_t size) { ALLOCATE(calloc, calloc, nmemb * size, nmemb, size); }

EXPORTED void *memalign(size_t alignment, size_t size) {
    ALLOCATE(memalign, memalign, size, alignment, size);
}

// Where the two are one function, the Valgrind tool knows it as memalign.
EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    ALLOCATE(aligned_alloc, next.aligned_alloc == next.memalign ? memalign : aligned_alloc, size, alignment,
             size);
}

EXPORTED void *valloc(size_t size) { ALLOCATE(valloc, valloc, size, size); }

EXPORTED void *pvalloc(size_t size) { ALLOCATE(pvalloc, pvalloc, round_up(size, CHANNEL_PAGE), size); }

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (!entry_enter()) return next.posix_memalign(memptr, alignment, size);
    int error = next.posix_memalign(memptr, alignment, size);
    if (!error) blocks_allocated(*memptr, size, CALL_OF(posix_memalign));
    entry_leave();
    return error;
}

// Apart, so that a block which is not sampled costs no saving of registers.
static __attribute__((noinline)) void record_free(void *ptr, bool is_from_loader) {
    if (!entry_enter()) return next.free(ptr);
    blocks_freeing(ptr);
    next.free(ptr);
    if (unlikely(is_from_loader)) libraries_look_for_change();
    entry_leave();
}

EXPORTED void free(void *ptr) {
    if (!ptr) return;
    bool is_from_loader = span_has(libraries.loader, (uint64_t)__builtin_return_address(0));
    if (!blocks_may_be_recorded(ptr) && !is_from_loader) return next.free(ptr);
    record_free(ptr, is_from_loader);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    if (!ptr) {
        if (blocks_passes_over(size)) return next.malloc(size);
        ALLOCATE(realloc, realloc, size, NULL, size);
    }
    if (!entry_enter()) return next.realloc(ptr, size);
    struct move move = blocks_moving(ptr, size);
    void *block = next.realloc(ptr, size);
    if (block || !size)
        blocks_moved(move, block, size, CALL_OF(realloc));
    else
        blocks_not_moved(move);
    entry_leave();
    return block;
}
