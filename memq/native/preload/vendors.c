#include "memq/native/preload/vendors.h"

#include <malloc.h>
#include <string.h>

#include "memq/native/preload/blocks.h"
#include "memq/recording/code/allocator_functions.h"

#define VENDOR_FUNCTIONS(X) CXX_OPERATORS(X) JEMALLOC_FUNCTIONS(X) TCMALLOC_FUNCTIONS(X) MIMALLOC_FUNCTIONS(X)

enum { MAX_ARGUMENTS = 6 };
typedef uint64_t any_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static any_function *originals[ALLOCATOR_COUNT];

struct arguments {
    uint64_t size;
    void *block, **result;
    bool copies_text;
};

static struct arguments read_arguments(const struct allocator_function *function, const uint64_t *values) {
    struct arguments read = {0};
    uint64_t count = 1;
    for (const char *letter = function->arguments; *letter; letter++, values++) {
        if (*letter == 's') read.size = *values;
        if (*letter == 'n') count = *values;
        if (*letter == 'p') read.block = (void *)*values;
        if (*letter == 'r') read.result = (void **)*values;
        read.copies_text |= *letter == 't';
    }
    read.size *= count;
    if (function->traits & WHOLE_PAGES) read.size = round_up(read.size, CHANNEL_PAGE);
    return read;
}

static uint64_t call_original(enum allocator_id id, const uint64_t *values) {
    return originals[id](values[0], values[1], values[2], values[3], values[4], values[5]);
}

// An operator may run the program's new-handler, or throw, so it is called outside. If it then goes through
// malloc, that has recorded the block.
static uint64_t allocate(enum allocator_id id, const uint64_t *values, struct arguments read,
                         const struct call *call) {
    self.latest_block = 0;
    uint64_t result = call_original(id, values);
    const char *block = !read.result ? (void *)result : (int)result ? NULL : *read.result;
    bool is_seen = self.latest_block == ~(uint64_t)block || self.latest_block == SOME_UNSAMPLED_BLOCK;
    if (!block || is_seen || !entry_enter()) return result;
    blocks_allocated(block, read.copies_text ? strlen(block) + 1 : read.size, call);
    entry_leave();
    return result;
}

static uint64_t change(enum allocator_id id, const uint64_t *values, struct arguments read,
                       const struct call *call) {
    const struct allocator_function *function = &allocator_functions[id];
    struct move move = blocks_moving(read.block, read.size);
    uint64_t result = call_original(id, values);
    bool is_resize = function->operation == OP_RESIZE;
    if (is_resize ? result >= read.size : result || function->traits & FREES_ON_FAILURE)
        blocks_moved(move, is_resize ? read.block : (void *)result, read.size, call);
    else
        blocks_not_moved(move);
    return result;
}

static bool note_destroyed(const void *heap, const void *area, void *block, size_t size, void *unused) {
    (void)heap, (void)area, (void)size, (void)unused;
    if (block) blocks_freeing(block);
    return true;
}

static bool (*visit_blocks)(uint64_t heap, bool all, __typeof__(note_destroyed) *visitor, void *argument);

static uint64_t handle(enum allocator_id id, const uint64_t *values, const struct call *call) {
    enum allocator_operation operation = allocator_functions[id].operation;
    struct arguments read = read_arguments(&allocator_functions[id], values);
    if (operation == OP_ALLOCATE || (operation == OP_REALLOCATE && !read.block))
        return allocate(id, values, read, call);
    if (!entry_enter()) return call_original(id, values);
    if (operation == OP_DESTROY_HEAP && visit_blocks && values[0])
        visit_blocks(values[0], true, note_destroyed, NULL);
    if (operation == OP_FREE && read.block) blocks_freeing(read.block);
    uint64_t result =
        operation == OP_FREE || !read.block ? call_original(id, values) : change(id, values, read, call);
    entry_leave();
    return result;
}

// Each has a local symbol with the function's own name, which stacks then show.
#define WRAPPER(symbol, operation, arguments, traits)                                                        \
    static any_function wrapper_##symbol __asm__(#symbol);                                                   \
    static uint64_t wrapper_##symbol(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,             \
                                     uint64_t f) {                                                           \
        return handle(ALLOCATOR_##symbol, (uint64_t[MAX_ARGUMENTS]){a, b, c, d, e, f},                       \
                      CALL_OF(wrapper_##symbol));                                                            \
    }
VENDOR_FUNCTIONS(WRAPPER)

#define LISTED(symbol, operation, arguments, traits) [ALLOCATOR_##symbol] = wrapper_##symbol,
static any_function *const wrappers[ALLOCATOR_COUNT] = {VENDOR_FUNCTIONS(LISTED)};

void *vendors_adopt(const char *name, void *address) {
    if (!strcmp(name, "mi_heap_visit_blocks")) visit_blocks = address;
    for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++) {
        enum allocator_operation operation = allocator_functions[id].operation;
        if (!wrappers[id] || (operation > OP_EXPAND && operation != OP_DESTROY_HEAP) ||
            strcmp(name, allocator_functions[id].symbol) != 0)
            continue;
        originals[id] = address;
        return wrappers[id];
    }
    return NULL;
}

void *vendors_wrapper_of(const void *address) {
#define IF_NEXT(function)                                                                                    \
    if (address == next.function) return function
    IF_NEXT(malloc);
    IF_NEXT(free);
    IF_NEXT(calloc);
    IF_NEXT(realloc);
    IF_NEXT(memalign);
    IF_NEXT(posix_memalign);
    IF_NEXT(valloc);
    IF_NEXT(pvalloc);
    for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++)
        if (address == originals[id]) return wrappers[id];
    return NULL;
}
