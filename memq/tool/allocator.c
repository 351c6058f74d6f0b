#include "memq/tool/allocator.h"

#include "memq/profile/heap.h"
#include "memq/tool/gate.h"
#include "memq/tool/guest.h"
#include "memq/tool/kernel.h"
#include "memq/tool/modules.h"
#include "memq/tool/thread_hooks.h"

static const struct allocator *other;  // or NULL

hot_inline uint64_t take(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    return unlikely(other) ? other->allocate(size, alignment, zeroed, location)
                           : heap_allocate(size, alignment, zeroed, location);
}

hot_inline uint64_t retake(uint64_t block, uint64_t size, uint32_t location) {
    return unlikely(other) ? other->reallocate(block, size, VG_(clo_alignment), location)
                           : heap_reallocate(block, size, VG_(clo_alignment), location);
}

hot_inline void give_back(uint64_t block, uint32_t location) {
    if (unlikely(other))
        other->release(block, location);
    else
        heap_free(block);
}

// One replacement may call another, and the allocator is the one that the program called.
static uint32_t enter_allocator(ThreadId tid) {
    thread_hooks_enter(tid);
    const struct calls *calls = &PROFILE->calls;
    while (calls->top->edge && modules_is_preload(calls->top->edge->caller))
        calls_close_innermost(PROFILE->clock);
    uint32_t function = calls->top->edge ? calls->top->edge->callee - FUNCTIONS : 0;
    if (!modules_is_preload(function)) return guest_slot(tid, SLOT_REQUEST);
    return code_location(FUNCTIONS[function].address, function, false);
}

static void *allocate(ThreadId tid, SizeT size, SizeT alignment, bool zeroed) {
    uint32_t location = enter_allocator(tid);
    uint64_t address = take(size, max_u64(alignment, VG_(clo_alignment)), zeroed, location);
    gate_leave();
    return (void *)address;
}

static void *on_malloc(ThreadId tid, SizeT size) { return allocate(tid, size, 0, false); }

static void *on_calloc(ThreadId tid, SizeT count, SizeT size) {
    return __builtin_mul_overflow(count, size, &size) ? NULL : allocate(tid, size, 0, true);
}

#if VALGRIND_AT_LEAST(3, 22)
#define REQUESTED_ALIGNMENT , SizeT requested_alignment __attribute__((unused))
#else
#define REQUESTED_ALIGNMENT
#endif

static void *on_aligned_new(ThreadId tid, SizeT size, SizeT alignment REQUESTED_ALIGNMENT) {
    return allocate(tid, size, alignment, false);
}

static void *on_memalign(ThreadId tid, SizeT alignment REQUESTED_ALIGNMENT, SizeT size) {
    return allocate(tid, size, alignment, false);
}

static void on_free(ThreadId tid, void *block) {
    give_back((uint64_t)block, enter_allocator(tid));
    gate_leave();
}

static void on_aligned_delete(ThreadId tid, void *block, SizeT alignment) {
    (void)alignment;
    on_free(tid, block);
}

#if VALGRIND_AT_LEAST(3, 21)
#define SIZE_0_FREES VG_(clo_realloc_zero_bytes_frees)
#else
#define SIZE_0_FREES true
#endif

// Only later versions of Valgrind let these two cases through.
static void *on_realloc(ThreadId tid, void *block, SizeT size) {
    if (!block) return on_malloc(tid, size);
    if (!size && SIZE_0_FREES) return on_free(tid, block), NULL;
    uint32_t location = enter_allocator(tid);
    uint64_t address = retake((uint64_t)block, size, location);
    gate_leave();
    return (void *)address;
}

static SizeT on_usable_size(ThreadId tid, void *block) {
    (void)tid;
    const struct object *object = heap_block_at((uint64_t)block);
    return object ? object->size : 0;
}

static void register_with(SizeT red_zone) {
    VG_(needs_malloc_replacement)
    (on_malloc, on_malloc, on_aligned_new, on_malloc, on_aligned_new, on_memalign, on_calloc, on_free,
     on_free, on_aligned_delete, on_free, on_aligned_delete, on_realloc, on_usable_size, red_zone);
}

void allocator_register(void) { register_with(0); }

void allocator_replace(const struct allocator *allocator, SizeT red_zone) {
    other = allocator;
    register_with(red_zone);
}

static uint64_t shortcut_malloc(uint64_t size, uint64_t unused, uint32_t location, uint64_t clock) {
    (void)unused;
    PROFILE->clock = clock;
    return take(size, VG_(clo_alignment), false, location);
}

static uint64_t shortcut_aligned(uint64_t size, uint64_t alignment, uint32_t location, uint64_t clock) {
    PROFILE->clock = clock;
    return __builtin_popcountll(alignment) == 1
               ? take(size, max_u64(alignment, VG_(clo_alignment)), false, location)
               : 0;
}

static uint64_t shortcut_pvalloc(uint64_t size, uint64_t unused, uint32_t location, uint64_t clock) {
    (void)unused;
    return shortcut_aligned(max_u64(size, round_up(size, VKI_PAGE_SIZE)), VKI_PAGE_SIZE, location, clock);
}

static uint64_t shortcut_calloc(uint64_t count, uint64_t size, uint32_t location, uint64_t clock) {
    PROFILE->clock = clock;
    return __builtin_mul_overflow(count, size, &size) ? 0 : take(size, VG_(clo_alignment), true, location);
}

static uint64_t shortcut_realloc(uint64_t block, uint64_t size, uint32_t location, uint64_t clock) {
    if (!block) return shortcut_malloc(size, 0, location, clock);
    PROFILE->clock = clock;
    // A bad block is left to the function, so that it is met only once.
    if (!size || (unlikely(other) && !heap_block_at(block))) return 0;
    return retake(block, size, location);
}

static uint64_t shortcut_free(uint64_t block, uint64_t unused, uint32_t location, uint64_t clock) {
    (void)unused;
    PROFILE->clock = clock;
    if (block) give_back(block, location);
    return true;
}

allocator_shortcut *allocator_shortcut_for(const HChar *name) {
    static const struct {
        const HChar *name;
        allocator_shortcut *shortcut;
    } shortcuts[] = {
        {"malloc", shortcut_malloc},
        {"calloc", shortcut_calloc},
        {"realloc", shortcut_realloc},
        {"pvalloc", shortcut_pvalloc},
        {"free", shortcut_free},
        {"operator new(unsigned long)", shortcut_malloc},
        {"operator new[](unsigned long)", shortcut_malloc},
        {"operator new(unsigned long, std::nothrow_t const&)", shortcut_malloc},
        {"operator new[](unsigned long, std::nothrow_t const&)", shortcut_malloc},
        {"operator new(unsigned long, std::align_val_t)", shortcut_aligned},
        {"operator new[](unsigned long, std::align_val_t)", shortcut_aligned},
        {"operator new(unsigned long, std::align_val_t, std::nothrow_t const&)", shortcut_aligned},
        {"operator new[](unsigned long, std::align_val_t, std::nothrow_t const&)", shortcut_aligned},
        {"operator delete(void*)", shortcut_free},
        {"operator delete[](void*)", shortcut_free},
        {"operator delete(void*, unsigned long)", shortcut_free},
        {"operator delete[](void*, unsigned long)", shortcut_free},
    };
    if (VG_(clo_trace_malloc)) return NULL;
    for (size_t i = 0; i < sizeof shortcuts / sizeof *shortcuts; i++)
        if (VG_STREQ(name, shortcuts[i].name)) return shortcuts[i].shortcut;
    return NULL;
}

// The real `new` calls the new-handler and throws std::bad_alloc.
bool allocator_aborts_on_failure(const HChar *name) {
    return VG_(string_match)("operator new*", name) || VG_STREQ(name, "pvalloc");
}
