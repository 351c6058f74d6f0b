// The functions of allocators that memq knows, by symbol. The server finds them in each module, the preloaded
// library has a stub for each, and the tool does their work or watches them do it.
#pragma once

#include "memq/recording/arena/basics.h"

// Whose implementation of a function it is.
enum allocator_vendor {
    VENDOR_RUNTIME,  // libc or the C++ library
    VENDOR_JEMALLOC,
    VENDOR_TCMALLOC,
    VENDOR_MIMALLOC,
    VENDOR_PROGRAM,  // unknown code, which may do anything besides
    VENDOR_STUB,
};

enum allocator_operation {
    OP_ALLOCATE,
    OP_REALLOCATE,
    OP_FREE,
    OP_RESIZE,       // in place, giving the size that results
    OP_EXPAND,       // in place, giving the block or NULL
    OP_USABLE_SIZE,  // of a block
    OP_GOOD_SIZE,    // the usable size that a request would get
    OP_OWNS,         // whether a block is the allocator's
    OP_MAKE_HEAP,
    OP_DESTROY_HEAP,  // with its blocks
    OP_DELETE_HEAP,   // whose blocks live on
    OP_SET_HEAP,      // the one that this thread's calls use by default
    OP_MALLINFO,
    OP_MALLINFO2,
    OP_MALLCTL,
    OP_PROPERTY,
};

enum allocator_trait {
    ZEROES = 1 << 0,
    IS_NEW = 1 << 1,    // an operator of C++, for single objects
    IS_ARRAY = 1 << 2,  // or for arrays
    IS_OPERATOR = IS_NEW | IS_ARRAY,
    PAGE_ALIGNED = 1 << 3,
    WHOLE_PAGES = 1 << 4,
    ROUNDS_ALIGNMENT = 1 << 5,  // up to a power of two
    FREES_ON_FAILURE = 1 << 6,
};

// X(symbol, operation, arguments, traits). Of several symbols at one address, the earliest names the
// function. Each argument is a letter:
//
//   s  size          a  alignment       p  block      h  mimalloc's heap    t  text to copy
//   n  count         o  its offset      r  result     f  jemalloc's flags   l  its greatest length
//   x  size to add, if there is room    _  unused
//
// clang-format off
#define ALLOCATOR_FUNCTIONS(X) LIBC_FUNCTIONS(X) CXX_OPERATORS(X) JEMALLOC_FUNCTIONS(X) TCMALLOC_FUNCTIONS(X) \
    MIMALLOC_FUNCTIONS(X)

#define LIBC_FUNCTIONS(X) \
    X(malloc, ALLOCATE, "s", 0) \
    X(free, FREE, "p", 0) \
    X(calloc, ALLOCATE, "ns", ZEROES) \
    X(realloc, REALLOCATE, "ps", 0) \
    X(memalign, ALLOCATE, "as", ROUNDS_ALIGNMENT) \
    X(aligned_alloc, ALLOCATE, "as", 0) \
    X(posix_memalign, ALLOCATE, "ras", 0) \
    X(valloc, ALLOCATE, "s", PAGE_ALIGNED) \
    X(pvalloc, ALLOCATE, "s", PAGE_ALIGNED | WHOLE_PAGES) \
    X(cfree, FREE, "p", 0) \
    X(free_sized, FREE, "p", 0) \
    X(free_aligned_sized, FREE, "p", 0) \
    X(malloc_usable_size, USABLE_SIZE, "p", 0) \
    X(mallinfo, MALLINFO, "r", 0) \
    X(mallinfo2, MALLINFO2, "r", 0)

#define CXX_OPERATORS(X) CXX_FAMILY(X, nw, dl, IS_NEW) CXX_FAMILY(X, na, da, IS_ARRAY)
#define CXX_FAMILY(X, new, delete, family) \
    X(_Z##new##m, ALLOCATE, "s", family) \
    X(_Z##new##mRKSt9nothrow_t, ALLOCATE, "s", family) \
    X(_Z##new##mSt11align_val_t, ALLOCATE, "sa", family) \
    X(_Z##new##mSt11align_val_tRKSt9nothrow_t, ALLOCATE, "sa", family) \
    X(_Z##delete##Pv, FREE, "p", family) \
    X(_Z##delete##Pvm, FREE, "p", family) \
    X(_Z##delete##PvRKSt9nothrow_t, FREE, "p", family) \
    X(_Z##delete##PvSt11align_val_t, FREE, "p", family) \
    X(_Z##delete##PvmSt11align_val_t, FREE, "p", family) \
    X(_Z##delete##PvSt11align_val_tRKSt9nothrow_t, FREE, "p", family)

#define JEMALLOC_FUNCTIONS(X) \
    X(mallocx, ALLOCATE, "sf", 0) \
    X(rallocx, REALLOCATE, "psf", 0) \
    X(xallocx, RESIZE, "psxf", 0) \
    X(sallocx, USABLE_SIZE, "p", 0) \
    X(nallocx, GOOD_SIZE, "s", 0) \
    X(dallocx, FREE, "p", 0) \
    X(sdallocx, FREE, "p", 0) \
    X(mallctl, MALLCTL, "tr", 0)

// Its other functions are aliases of those above, where it replaces malloc.
#define TCMALLOC_FUNCTIONS(X) \
    X(tc_malloc, ALLOCATE, "s", 0) \
    X(tc_new, ALLOCATE, "s", IS_NEW) \
    X(tc_malloc_skip_new_handler, ALLOCATE, "s", 0) \
    X(_ZN22TCMallocImplementation16GetAllocatedSizeEPKv, USABLE_SIZE, "_p", 0) \
    X(_ZN22TCMallocImplementation25GetEstimatedAllocatedSizeEm, GOOD_SIZE, "_s", 0) \
    X(_ZN22TCMallocImplementation12GetOwnershipEPKv, OWNS, "_p", 0) \
    X(_ZN22TCMallocImplementation18GetNumericPropertyEPKcPm, PROPERTY, "_tr", 0)

#define MIMALLOC_FUNCTIONS(X) MIMALLOC_ON_HEAP(X, mi_, "") MIMALLOC_ON_HEAP(X, mi_heap_, "h") \
    X(mi_zalloc_small, ALLOCATE, "s", ZEROES) \
    X(mi_memalign, ALLOCATE, "as", 0) \
    X(mi_aligned_alloc, ALLOCATE, "as", 0) \
    X(mi_posix_memalign, ALLOCATE, "ras", 0) \
    X(mi_valloc, ALLOCATE, "s", PAGE_ALIGNED) \
    X(mi_pvalloc, ALLOCATE, "s", PAGE_ALIGNED | WHOLE_PAGES) \
    X(mi_new, ALLOCATE, "s", 0) \
    X(mi_new_n, ALLOCATE, "ns", 0) \
    X(mi_new_nothrow, ALLOCATE, "s", 0) \
    X(mi_new_aligned, ALLOCATE, "sa", 0) \
    X(mi_new_aligned_nothrow, ALLOCATE, "sa", 0) \
    X(mi_heap_alloc_new, ALLOCATE, "hs", 0) \
    X(mi_heap_alloc_new_n, ALLOCATE, "hns", 0) \
    X(mi_new_realloc, REALLOCATE, "ps", 0) \
    X(mi_new_reallocn, REALLOCATE, "pns", 0) \
    X(mi_reallocarray, REALLOCATE, "pns", 0) \
    X(mi_aligned_recalloc, REALLOCATE, "pnsa", ZEROES) \
    X(mi_aligned_offset_recalloc, REALLOCATE, "pnsao", ZEROES) \
    X(mi_expand, EXPAND, "ps", 0) \
    X(mi__expand, EXPAND, "ps", 0) \
    X(mi_free, FREE, "p", 0) \
    X(mi_cfree, FREE, "p", 0) \
    X(mi_free_size, FREE, "p", 0) \
    X(mi_free_aligned, FREE, "p", 0) \
    X(mi_free_size_aligned, FREE, "p", 0) \
    X(mi_usable_size, USABLE_SIZE, "p", 0) \
    X(mi_malloc_size, USABLE_SIZE, "p", 0) \
    X(mi_malloc_usable_size, USABLE_SIZE, "p", 0) \
    X(mi_check_owned, OWNS, "p", 0) \
    X(mi_is_in_heap_region, OWNS, "p", 0) \
    X(mi_heap_new, MAKE_HEAP, "", 0) \
    X(mi_heap_new_in_arena, MAKE_HEAP, "", 0) \
    X(mi_heap_destroy, DESTROY_HEAP, "h", 0) \
    X(mi_heap_delete, DELETE_HEAP, "h", 0) \
    X(mi_heap_set_default, SET_HEAP, "h", 0)
#define MIMALLOC_ON_HEAP(X, prefix, heap) \
    X(prefix##malloc, ALLOCATE, heap "s", 0) \
    X(prefix##malloc_small, ALLOCATE, heap "s", 0) \
    X(prefix##mallocn, ALLOCATE, heap "ns", 0) \
    X(prefix##strdup, ALLOCATE, heap "t", 0) \
    X(prefix##strndup, ALLOCATE, heap "tl", 0) \
    X(prefix##zalloc, ALLOCATE, heap "s", ZEROES) \
    X(prefix##calloc, ALLOCATE, heap "ns", ZEROES) \
    X(prefix##realloc, REALLOCATE, heap "ps", 0) \
    X(prefix##reallocn, REALLOCATE, heap "pns", 0) \
    X(prefix##reallocf, REALLOCATE, heap "ps", FREES_ON_FAILURE) \
    X(prefix##rezalloc, REALLOCATE, heap "ps", ZEROES) \
    X(prefix##recalloc, REALLOCATE, heap "pns", ZEROES) \
    MIMALLOC_ALIGNED(X, prefix, _aligned, heap, "a") MIMALLOC_ALIGNED(X, prefix, _aligned_at, heap, "ao")
#define MIMALLOC_ALIGNED(X, prefix, suffix, heap, alignment) \
    X(prefix##malloc##suffix, ALLOCATE, heap "s" alignment, 0) \
    X(prefix##zalloc##suffix, ALLOCATE, heap "s" alignment, ZEROES) \
    X(prefix##calloc##suffix, ALLOCATE, heap "ns" alignment, ZEROES) \
    X(prefix##realloc##suffix, REALLOCATE, heap "ps" alignment, 0) \
    X(prefix##rezalloc##suffix, REALLOCATE, heap "ps" alignment, ZEROES) \
    X(prefix##recalloc##suffix, REALLOCATE, heap "pns" alignment, ZEROES)

#define ALLOCATOR_ID(symbol, operation, arguments, traits) ALLOCATOR_##symbol,
enum allocator_id { ALLOCATOR_NONE, ALLOCATOR_FUNCTIONS(ALLOCATOR_ID) ALLOCATOR_COUNT };
// clang-format on

struct allocator_function {
    const char *symbol;
    const char *arguments;
    enum allocator_operation operation;
    unsigned traits;
};

extern const struct allocator_function allocator_functions[ALLOCATOR_COUNT];

// What one function of a module is. All zeros for most.
struct allocator_role {
    uint8_t id;          // enum allocator_id
    uint8_t vendor : 7;  // enum allocator_vendor
    bool is_shared : 1;  // as one function may be both free and delete, so that a mismatch cannot be told
};
