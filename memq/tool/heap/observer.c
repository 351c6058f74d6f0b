#include "memq/tool/heap/observer.h"

#include "memq/arch/arch.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/run/run.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/valgrind/guest.h"

// What a wrapper may add to a request, for its header and its checks.
enum { MAX_WRAPPER_OVERHEAD = 1024 };

// The outermost call that a thread is in. An exception can end it unseen, so its frame is the proof.
static struct observed {
    struct allocator_call call;
    const struct shadow_stack *shadow_stack;
    const struct edge *edge;
    size_t depth;
    uint64_t old_id;  // of the block that it reallocates
} * by_tid;

static struct map default_heaps;  // by thread
static struct map made_heaps;     // a set

static struct observed *running(void) {
    if (!by_tid) by_tid = VG_(calloc)("memq.observer", VG_N_THREADS, sizeof *by_tid);
    return &by_tid[VG_(get_running_tid)()];
}

static size_t depth_now(void) { return CALLS->top - CALLS->running->frames; }

static bool is_open(const struct observed *observed) {
    const struct shadow_stack *shadow_stack = CALLS->running;
    return observed->shadow_stack == shadow_stack && observed->depth <= depth_now() &&
           shadow_stack->frames[observed->depth].edge == observed->edge;
}

// An operator may get its memory from the program's own malloc, which then is the one to record.
static bool is_nested(const struct allocator_call *call) {
    const struct observed *outer = running();
    return is_open(outer) && outer->depth < depth_now() && outer->call.vendor == call->vendor &&
           (call->function->traits & IS_OPERATOR || !(outer->call.function->traits & IS_OPERATOR) ||
            call->vendor != VENDOR_PROGRAM);
}

static uint64_t heap_of(const struct allocator_call *call) {
    bool has_default = call->vendor == VENDOR_MIMALLOC && !call->heap;
    return has_default ? map_get(&default_heaps, NOW->thread) : call->heap;
}

// "arena.N.reset" and "arena.N.destroy" free all that the arena holds.
static void follow_mallctl(const struct allocator_call *call) {
    HChar name[32] = "", *rest;
    VG_(memcpy)(name, (const void *)call->text, min_u64(call->size - !!call->size, sizeof name - 1));
    if (!VG_STREQN(6, name, "arena.")) return;
    uint64_t arena = allocator_call_arena(VG_(strtoll10)(name + 6, &rest));
    if (VG_STREQ(rest, ".reset") || VG_STREQ(rest, ".destroy"))
        pools_destroy(event_now(), POOL_OBSERVED | arena);
}

static void follow_heaps(const struct allocator_call *call) {
    enum allocator_operation operation = call->function->operation;
    uint64_t *chosen = map_at(&default_heaps, NOW->thread);
    if (operation == OP_SET_HEAP) {
        *chosen = map_get(&made_heaps, call->heap) ? call->heap : 0;
    } else if (call->heap) {
        if (*chosen == call->heap) *chosen = 0;
        map_remove(&made_heaps, call->heap);
        if (operation == OP_DESTROY_HEAP) pools_destroy(event_now(), POOL_OBSERVED | call->heap);
        if (operation == OP_DELETE_HEAP) pools_merge(event_now(), POOL_OBSERVED | call->heap, POOL_OBSERVED);
    }
}

void observer_enter(const struct allocator_call *call) {
    if (is_nested(call)) return;
    enum allocator_operation operation = call->function->operation;
    struct object *block = pools_observed_at(call->block);
    if (operation == OP_FREE && block) pools_end(event_now(), block);
    if (operation == OP_MALLCTL) follow_mallctl(call);
    if (operation >= OP_DESTROY_HEAP && operation <= OP_SET_HEAP) follow_heaps(call);
    const struct frame *frame = CALLS->top;
    *running() = (struct observed){*call, CALLS->running, frame->edge, depth_now(), block ? block->id : 0};
    guest_set_slot(VG_(get_running_tid)(), SLOT_OBSERVED_SP, frame->sp + RETURN_ADDRESS_BYTES);
}

// A block of the real allocator lies in memory that it got from the kernel.
static bool is_foreign(uint64_t block) {
    return block && !heap_block_at(block) &&
           (address_map_find(OBJECT_MMAP, block) || (block >= RUN->brk_start && block < RUN->brk_end));
}

static bool needs_library(const struct allocator_call *call) {
    enum allocator_operation operation = call->function->operation;
    if (call->block) return is_foreign(call->block);
    if (operation == OP_ALLOCATE || operation == OP_REALLOCATE) {
        uint64_t heap = heap_of(call);
        return call->offset || (heap && (call->vendor != VENDOR_MIMALLOC || map_get(&made_heaps, heap)));
    }
    return operation >= OP_MAKE_HEAP && operation <= OP_SET_HEAP;
}

bool observer_takes(const struct allocator_call *call) {
    if (is_nested(call)) return !heap_block_at(call->block);
    if (call->function->operation == OP_MALLCTL) follow_mallctl(call);
    if (!needs_library(call)) return false;
    observer_enter(call);
    return true;
}

// Whether the result is in a recorded block of about the size requested. It often follows a header.
static bool is_passed_on(const struct allocator_call *call, uint64_t result) {
    struct object *inner = address_map_innermost(result - !call->size);
    if (!inner || !has_byte_states(inner->kind) || inner->flags & OBJECT_IS_OBSERVED ||
        inner->size > 2 * call->size + call->alignment + MAX_WRAPPER_OVERHEAD)
        return false;
    uint64_t header = result - object_address(inner), rest = inner->end - result;
    if (!call->alignment && header) HEAP->own_allocator.header_size = header;
    if (rest >= call->size) object_set_wrapping(inner, (struct wrapping){header, rest - call->size});
    return true;
}

static void record(const struct allocator_call *call, struct object *old, uint64_t result) {
    uint32_t function = LOCATIONS[call->location].function;
    // The compiler inlines some calls of the program's own operators, so a delete could go unseen.
    if (call->function->traits & IS_OPERATOR && call->vendor == VENDOR_PROGRAM) {
        HEAP->own_allocator.unseen_function = function;
    } else if (guest_can_hold_block(result, call->size)) {
        HEAP->own_allocator.observed_function = function;
        pools_observe(event_at(call->location), POOL_OBSERVED | heap_of(call), old, result, call->size,
                      call->is_zeroed);
        if (call->text) guest_note_written(result, call->size);
    }
}

void observer_return(uint64_t result, uint64_t clock) {
    struct observed *observed = running();
    guest_set_slot(VG_(get_running_tid)(), SLOT_OBSERVED_SP, 0);
    if (!is_open(observed)) return;
    observed->shadow_stack = NULL;
    NOW->clock = clock;
    struct allocator_call *call = &observed->call;
    struct object *old = pools_observed_at(call->block);
    if (old && old->id != observed->old_id) old = NULL;
    enum allocator_operation operation = call->function->operation;
    if (operation == OP_MAKE_HEAP && result) *map_at(&made_heaps, result) = true;
    if (operation == OP_RESIZE && old && result >= call->size && call->size > old->size)
        record(call, old, call->block);
    if (operation != OP_ALLOCATE && operation != OP_REALLOCATE) return;
    if (call->result) result = (uint32_t)result ? 0 : *(const uint64_t *)call->result;
    if (result && !is_passed_on(call, result))
        record(call, old, result);
    else if (old && (result || !call->size || call->function->traits & FREES_ON_FAILURE))
        pools_end(event_now(), old);
}
