#include "memq/analyses/errors/memory/origins.h"

#include "memq/arch/arch.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/validity/write/validity.h"

// The kind, the owner, and an offset that is biased so that small steps never carry.
enum { KIND_SHIFT = 61, OWNER_SHIFT = 32, MAX_OFFSET = 1 << 29, NO_OFFSET = 1 << 30 };
#define OFFSET_BIAS (1LL << 31)

// A request for more bytes than this is remembered as a range, since details for each would take much memory.
enum { MAX_DETAILED_REQUEST = 4096 };
static struct ranges large_requests;

static uint64_t encode(enum origin_kind kind, uint32_t owner, int64_t offset) {
    if (offset >= MAX_OFFSET || offset <= -MAX_OFFSET) offset = NO_OFFSET;
    return (uint64_t)kind << KIND_SHIFT | (uint64_t)owner << OWNER_SHIFT | (offset + OFFSET_BIAS);
}

// The frames are in falling order of address, and the first is a sentinel above all.
static uint64_t in_frames(const struct frame *frames, const struct frame *top, uint64_t address) {
    const struct frame *outer = top->sp > address ? top : frames;
    while (outer < top) {
        const struct frame *middle = outer + (top - outer + 1) / 2;
        if (middle->sp > address)
            outer = middle;
        else
            top = middle - 1;
    }
    return outer->edge ? encode(ORIGIN_STACK, outer->edge->callee - FUNCTIONS, address - outer->sp) : 0;
}

static uint64_t in_other_stack(const struct object *stack, uint64_t address) {
    const struct shadow_stack *frames =
        stack->thread_id == NOW->thread ? CALLS->running : THREADS[stack->thread_id].shadow_stack;
    while (frames && frames->interrupted &&
           (address >= frames->base || address + STACK_RED_ZONE < frames->lowest))
        frames = frames->interrupted;
    if (!frames) return 0;
    return in_frames(frames->frames, frames == CALLS->running ? CALLS->top : frames->top, address);
}

uint64_t origins_at(uint64_t address) {
    if (validity_state_at(address) == BYTE_DETAILED)
        return validity_detail_at(address)->origin + address % DETAIL_SPAN;
    if (address < CALLS->running->base && address + STACK_RED_ZONE >= CALLS->lowest)
        return in_frames(CALLS->running->frames, CALLS->top, address);
    const struct object *object = address_map_resolve(address);
    const struct range *request = ranges_find(&large_requests, address);
    if (request && request->value >> OWNER_SHIFT == (uint32_t)object->id)
        return encode(ORIGIN_CLIENT, request->value, NO_OFFSET);
    if (object->kind == OBJECT_STACK) return in_other_stack(object, address);
    if (!has_byte_states(object->kind)) return 0;
    return encode(object->kind == OBJECT_POOL ? ORIGIN_POOL : ORIGIN_HEAP, object->site_id,
                  address - object_address(object) - object_wrapping(object).header);
}

uint64_t origins_of_request(uint32_t location) {
    return encode(ORIGIN_CLIENT, calls_backtrace(location), NO_OFFSET);
}

void origins_forget(uint64_t start, uint64_t end, uint32_t location) {
    static uint8_t all_undefined[MAX_DETAILED_REQUEST];
    if (end - start <= MAX_DETAILED_REQUEST) {
        __builtin_memset(all_undefined, UINT8_MAX, end - start);
        validity_set_bits(start, all_undefined, end - start, origins_of_request(location));
        return;
    }
    validity_set(start, end, BYTE_UNDEFINED);
    // With its object's id, the range lapses when the memory has a new owner.
    ranges_paint(&large_requests, start, end,
                 address_map_resolve(start)->id << OWNER_SHIFT | calls_backtrace(location));
}

struct error_origin origins_decode(uint64_t origin) {
    int64_t offset = (uint32_t)origin - OFFSET_BIAS;
    struct error_origin decoded = {.kind = origin >> KIND_SHIFT,
                                   .owner = origin << (64 - KIND_SHIFT) >> (64 - KIND_SHIFT + OWNER_SHIFT),
                                   .offset = offset,
                                   .has_offset = offset < MAX_OFFSET};
    if (decoded.kind == ORIGIN_HEAP || decoded.kind == ORIGIN_POOL) {
        decoded.stack = SITES[decoded.owner].stack;
    } else if (decoded.kind == ORIGIN_CLIENT) {
        decoded.stack = decoded.owner;
    } else if (decoded.kind == ORIGIN_STACK) {
        uint32_t entry = code_location(FUNCTIONS[decoded.owner].address, decoded.owner, false);
        decoded.stack = stacks_intern(&(struct stack){.locations = &entry, .depth = 1, .outer = PATH_EMPTY});
    } else {
        return (struct error_origin){0};  // It may have been counted down from 0.
    }
    return decoded;
}
