#include "memq/analyses/errors/checks/requests.h"

#include "memq/analyses/errors/checks/kernel.h"
#include "memq/analyses/errors/memory/blocks.h"
#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/arch/arch.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/valgrind/guest.h"

#include <memcheck.h>

enum { MAX_DESCRIPTION = 1024, BITS_COPIED = 1, BITS_INACCESSIBLE = 3 };

static struct map red_zones;  // by pool

// The request that is being handled, whose changes to pools the default mode is about to make.
static struct {
    UWord code;
    uint64_t red_zone;
} pending;

static uint32_t here(void) { return guest_slot(VG_(get_running_tid)(), SLOT_REQUEST); }

static uint64_t *red_zone_of(uint64_t pool) { return map_at(&red_zones, ~pool ? ~pool : 1); }

// An observed allocator keeps its own data in and around its blocks, so it can only make them undefined.
static void follow_observed(const struct pool_change *change) {
    uint64_t kept = change->from.end - change->from.start;
    if (change->to.start + kept < change->to.end)
        validity_set(change->to.start + kept, change->to.end,
                     change->is_zeroed ? BYTE_DEFINED : BYTE_UNDEFINED);
    if (!change->to.start)
        validity_replace(change->from.start, change->from.end, ACCESSIBLE_STATES, BYTE_DEFINED);
}

// A new block of a declared allocator has its validity already. A stack is put to other uses without a word.
static void follow_declared(const struct pool_change *change) {
    struct span from = change->from, to = change->to;
    if (from.start && from.start != to.start && !address_map_find(OBJECT_STACK, from.start)) {
        struct pool_change ending = *change;
        ending.to = (struct span){0};
        blocks_note_pool_change(&ending, here());
        if (to.start > from.start) stack_fence(from.start, min_u64(from.end, to.start));
        if (to.end < from.end) stack_fence(max_u64(from.start, to.end), from.end);
    }
    if (to.start) blocks_note_pool_change(change, here());
}

// Any other address may come from a function that is not declared.
void requests_check_declared_free(uint64_t address, uint32_t location) {
    if (blocks_freed_at(address).address == address && validity_state_at(address) == BYTE_INACCESSIBLE)
        report_fault(&(struct fault){FAULT_FREE, location, address, .size = 0});
}

static void follow_pool(const struct pool_change *change) {
    struct span from = change->from, to = change->to;
    if (change->is_observed) {
        follow_observed(change);
        return;
    }
    if (pools_is_declared(change->pool)) {
        follow_declared(change);
        return;
    }
    blocks_note_pool_change(change, here());
    uint64_t red_zone = change->pool == POOL_NONE ? pending.red_zone : *red_zone_of(change->pool);
    if (!to.start) {
        stack_fence(from.start, from.end);
    } else if (!from.start) {
        stack_fence(to.start - red_zone, to.start);
        stack_fence(to.end, to.end + red_zone);
        validity_set(to.start, to.end, change->is_zeroed ? BYTE_DEFINED : BYTE_UNDEFINED);
    } else if (pending.code != VG_USERREQ__MEMPOOL_CHANGE) {
        if (to.start > from.start) stack_fence(from.start, to.start);
        if (to.end > from.end) validity_set(from.end, to.end, BYTE_UNDEFINED);
        stack_fence(to.end, max_u64(to.end + red_zone, from.end));
    }
}

void requests_follow_pools(void) { heap_hooks.on_pool_change = follow_pool; }

static bool check_pool(uint64_t pool) {
    if (!pools_exists(pool)) report_fault(&(struct fault){FAULT_POOL, here(), pool, .size = 0});
    return pools_exists(pool);
}

static void check_block(uint64_t pool, uint64_t address) {
    if (pools_find_block(pool, address)) return;
    bool is_mismatch = pool == POOL_NONE && heap_block_at(address);
    report_fault(&(struct fault){is_mismatch ? FAULT_MISMATCH : FAULT_FREE, here(), address, .size = 0});
}

static void check_resize(uint64_t address, uint64_t old_size) {
    const struct object *block = pools_find_block(POOL_NONE, address);
    if (!block || block->size != old_size)
        report_fault(&(struct fault){FAULT_FREE, here(), address, .size = 0});
}

static void before_pool_request(const UWord *words) {
    pending.code = words[0];
    pending.red_zone = 0;
    switch (words[0]) {
    case VG_USERREQ__MALLOCLIKE_BLOCK: pending.red_zone = words[3]; break;
    case VG_USERREQ__FREELIKE_BLOCK:
        if (words[1]) check_block(POOL_NONE, words[1]);
        break;
    case VG_USERREQ__RESIZEINPLACE_BLOCK:
        pending.red_zone = words[4];
        check_resize(words[1], words[2]);
        break;
    case VG_USERREQ__CREATE_MEMPOOL: *red_zone_of(words[1]) = words[2]; break;
    case VG_USERREQ__MOVE_MEMPOOL:
        if (!check_pool(words[1])) break;
        uint64_t red_zone = *red_zone_of(words[1]);
        *red_zone_of(words[2]) = red_zone;
        break;
    case VG_USERREQ__DESTROY_MEMPOOL:
    case VG_USERREQ__MEMPOOL_ALLOC:
    case VG_USERREQ__MEMPOOL_TRIM: check_pool(words[1]); break;
    case VG_USERREQ__MEMPOOL_FREE:
    case VG_USERREQ__MEMPOOL_CHANGE:
        if (check_pool(words[1])) check_block(words[1], words[2]);
        break;
    default: break;
    }
}

// Returns the first bad byte, or 0.
static uint64_t check(uint64_t start, uint64_t end, bool needs_defined) {
    uint64_t bad = bounds_accessible_end(start, end);
    uint64_t valid_end = bad;
    if (needs_defined)
        bad = check_defined((struct fault){FAULT_CHECKED_UNDEFINED, .location = here()}, start, bad);
    check_accessible((struct fault){FAULT_CHECKED_INACCESSIBLE, .location = here()}, valid_end, end);
    return bad < end ? bad : 0;
}

static bool is_accessible(uint64_t start, uint64_t size) {
    return bounds_accessible_end(start, bounds_end(start, size)) == start + size;
}

static UWord copy_bits(uint64_t address, uint64_t bits, uint64_t size, bool sets) {
    if (!is_accessible(address, size) || !is_accessible(bits, size) ||
        !guest_can_access(bits, size, sets ? VKI_PROT_READ : VKI_PROT_WRITE))
        return size ? BITS_INACCESSIBLE : BITS_COPIED;
    if (sets) {
        validity_set_bits(address, (const uint8_t *)bits, size, origins_of_request(here()));
    } else {
        for (uint64_t i = 0; i < size; i++) ((uint8_t *)bits)[i] = validity_undefined_bits(address + i);
        validity_set(bits, bits + size, BYTE_DEFINED);
    }
    return BITS_COPIED;
}

static UWord describe(uint64_t address, uint64_t size, uint64_t text) {
    if (!address || !size) return 0;
    const char *description = objects_intern((const char *)text, guest_text_length(text, MAX_DESCRIPTION));
    return blocks_describe((struct described_block){address, size, description ? description : "block",
                                                    calls_backtrace(here())});
}

bool requests_check(const UWord *words, UWord *result) {
    before_pool_request(words);
    uint64_t start = words[1], end = bounds_end(start, words[2]);
    uint64_t marked_end = max_u64(start, min_u64(end, USER_ADDRESS_LIMIT));
    UWord answer = -1;
    switch (words[0]) {
    case VG_USERREQ__MAKE_MEM_NOACCESS: stack_fence(start, marked_end); break;
    case VG_USERREQ__MAKE_MEM_UNDEFINED: origins_forget(start, marked_end, here()); break;
    case VG_USERREQ__MAKE_MEM_DEFINED: validity_set(start, marked_end, BYTE_DEFINED); break;
    case VG_USERREQ__MAKE_MEM_DEFINED_IF_ADDRESSABLE:
        validity_replace(start, marked_end, ACCESSIBLE_STATES, BYTE_DEFINED);
        break;
    case VG_USERREQ__CHECK_MEM_IS_ADDRESSABLE: answer = check(start, end, false); break;
    case VG_USERREQ__CHECK_MEM_IS_DEFINED: answer = check(start, end, true); break;
    case VG_USERREQ__GET_VBITS: answer = copy_bits(start, words[2], words[3], false); break;
    case VG_USERREQ__SET_VBITS: answer = copy_bits(start, words[2], words[3], true); break;
    case VG_USERREQ__CREATE_BLOCK: answer = describe(start, words[2], words[3]); break;
    case VG_USERREQ__DISCARD: answer = !blocks_discard(words[2]); break;
    case VG_USERREQ__DISABLE_ADDR_ERROR_REPORTING_IN_RANGE:
    case VG_USERREQ__ENABLE_ADDR_ERROR_REPORTING_IN_RANGE:
        if (start < end)
            bounds_set_ignored(start, end, words[0] == VG_USERREQ__DISABLE_ADDR_ERROR_REPORTING_IN_RANGE);
        answer = 1;
        break;
    default: return false;
    }
    *result = answer;
    return true;
}
