#include "memq/tool/heap/allocator.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/heap/allocator_stats.h"
#include "memq/tool/heap/backing.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/heap/observer.h"
#include "memq/tool/traces/writes.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/guest.h"

static const struct allocator *other;  // or NULL

// Valgrind sets its allocator up for a tool that gives it functions. Its own replacements would call them.
static void register_with(SizeT red_zone) {
    VG_(needs_malloc_replacement)
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, red_zone);
}

void allocator_register(void) {
    core_redirect_calls(interception_redirect);
    core_take_over_heap(backing_map);
    register_with(0);
}

void allocator_replace(const struct allocator *allocator, SizeT red_zone) {
    other = allocator;
    register_with(red_zone);
}

hot_inline uint64_t take(uint64_t size, uint64_t alignment, bool zeroed, uint32_t location) {
    alignment = max_u64(alignment, VG_(clo_alignment));
    return unlikely(other) ? other->allocate(size, alignment, zeroed, location)
                           : heap_allocate(size, alignment, zeroed, location);
}

hot_inline uint64_t retake(uint64_t block, uint64_t size, uint64_t alignment, uint32_t location) {
    alignment = max_u64(alignment, VG_(clo_alignment));
    return unlikely(other) ? other->reallocate(block, size, alignment, location)
                           : heap_reallocate(block, size, alignment, location);
}

hot_inline void give_back(uint64_t block, uint32_t location) {
    if (unlikely(other))
        other->release(block, location);
    else
        heap_free(block);
}

static uint64_t fail(const struct allocator_call *call) {
    allocator_call_make_fail(call);
    return ALLOCATOR_DECLINED;
}

static bool has_valid_alignment(const struct allocator_call *call) {
    if (!VG_(strchr)(call->function->arguments, 'a') || call->function->traits & ROUNDS_ALIGNMENT)
        return true;
    return __builtin_popcountll(call->alignment) == 1 && (!call->result || call->alignment >= sizeof(void *));
}

static uint64_t allocate(const struct allocator_call *call) {
    bool copies_text = VG_(strchr)(call->function->arguments, 't');
    if (copies_text && !call->text) return 0;
    uint64_t block =
        has_valid_alignment(call) ? take(call->size, call->alignment, call->is_zeroed, call->location) : 0;
    if (!block) return fail(call);
    if (copies_text) {
        backing_copy(block, call->text, call->size - 1);
        ((char *)block)[call->size - 1] = '\0';
        guest_note_written(block, call->size);
    }
    return !call->result                                                  ? block
           : writes_store_for_program(call->result, &block, sizeof block) ? 0
                                                                          : VKI_EINVAL;
}

static void zero_what_it_gained(const struct allocator_call *call, uint64_t block, uint64_t old_size,
                                uint64_t size) {
    if (!call->is_zeroed || size <= old_size) return;
    arch_zero((void *)(block + old_size), size - old_size);
    guest_note_written(block + old_size, size - old_size);
}

#if VALGRIND_AT_LEAST(3, 21)
#define SIZE_0_FREES VG_(clo_realloc_zero_bytes_frees)
#else
#define SIZE_0_FREES true
#endif

static uint64_t reallocate(const struct allocator_call *call) {
    if (!call->block) return allocate(call);
    if (!call->size && SIZE_0_FREES && call->vendor != VENDOR_MIMALLOC)
        return give_back(call->block, call->location), 0;
    const struct object *old = heap_block_at(call->block);
    uint64_t old_size = old ? old->size : 0;
    uint64_t block =
        has_valid_alignment(call) ? retake(call->block, call->size, call->alignment, call->location) : 0;
    if (block) zero_what_it_gained(call, block, old_size, call->size);
    if (block || !old) return block;
    if (call->function->traits & FREES_ON_FAILURE) give_back(call->block, call->location);
    return VG_(strchr)(call->function->arguments, 'f')
               ? 0
               : fail(call);  // rallocx needs a block, and sets no errno.
}

// Returns the size that the block has afterwards. Under --collect=errors it stays as it is.
static uint64_t resize(const struct allocator_call *call, struct object *block) {
    uint64_t old_size = block->size, most = call->size + min_u64(call->extra_size, UINT64_MAX - call->size);
    uint64_t size = min_u64(most, other ? old_size : heap_capacity(block));
    if (other || size == old_size || size < call->size) return old_size;
    heap_resize(block, size, call->location);
    zero_what_it_gained(call, call->block, old_size, size);
    return size;
}

static uint64_t answer_for_block(const struct allocator_call *call, struct object *block) {
    switch (call->function->operation) {
    case OP_RESIZE: return resize(call, block);
    case OP_EXPAND: return call->size <= block->size || resize(call, block) >= call->size ? call->block : 0;
    case OP_OWNS: return true;
    default: return block->size;
    }
}

// A block has as many usable bytes as were asked for, so that all which the program uses is counted.
static uint64_t replace(const struct allocator_call *call) {
    struct object *block;
    switch (call->function->operation) {
    case OP_ALLOCATE: return allocate(call);
    case OP_REALLOCATE: return reallocate(call);
    case OP_FREE:
        if (call->block) give_back(call->block, call->location);
        return 0;
    case OP_GOOD_SIZE: return call->size && call->size <= INT64_MAX ? call->size : ALLOCATOR_DECLINED;
    case OP_RESIZE:
    case OP_EXPAND:
    case OP_USABLE_SIZE:
    case OP_OWNS:
        if ((block = heap_block_at(call->block))) return answer_for_block(call, block);
        return call->function->operation == OP_OWNS ? ALLOCATOR_DECLINED : 0;
    default: return allocator_stats_answer(call);
    }
}

static uint64_t handle_any(uint64_t first, uint64_t second, union allocator_entry entry, uint64_t clock) {
    NOW->clock = clock;
    struct allocator_call call = allocator_call_read(entry.role, entry.location);
    uint64_t result =
        call.vendor != VENDOR_RUNTIME && observer_takes(&call) ? ALLOCATOR_DECLINED : replace(&call);
    if (VG_(clo_trace_malloc))
        VG_(dmsg)("%s(%#lx, %#lx) = %#lx\n", call.function->symbol, first, second, result);
    return result;
}

// These are the hot ones.

static uint64_t handle_malloc(uint64_t size, uint64_t unused, union allocator_entry entry, uint64_t clock) {
    NOW->clock = clock;
    uint64_t block = take(size, 0, false, entry.location);
    return likely(block) ? block : handle_any(size, unused, entry, clock);
}

static uint64_t handle_free(uint64_t block, uint64_t unused, union allocator_entry entry, uint64_t clock) {
    NOW->clock = clock;
    if (!block) return 0;
    if (entry.role.vendor != VENDOR_RUNTIME && !heap_block_at(block))
        return handle_any(block, unused, entry, clock);
    give_back(block, entry.location);
    return 0;
}

static uint64_t handle_realloc(uint64_t block, uint64_t size, union allocator_entry entry, uint64_t clock) {
    NOW->clock = clock;
    if (!block) return handle_malloc(size, 0, entry, clock);
    uint64_t moved = size && heap_block_at(block) ? retake(block, size, 0, entry.location) : 0;
    return likely(moved) ? moved : handle_any(block, size, entry, clock);
}

allocator_handler *allocator_handler_for(struct allocator_role role) {
    const struct allocator_function *function = &allocator_functions[role.id];
    if (VG_(clo_trace_malloc) || role.vendor == VENDOR_MIMALLOC || function->traits & ~IS_OPERATOR)
        return handle_any;
    if (function->operation == OP_ALLOCATE && VG_STREQ(function->arguments, "s")) return handle_malloc;
    if (function->operation == OP_REALLOCATE && VG_STREQ(function->arguments, "ps")) return handle_realloc;
    return function->operation == OP_FREE ? handle_free : handle_any;
}
