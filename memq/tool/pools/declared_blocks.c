#include "memq/tool/pools/declared_blocks.h"

#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/valgrind/guest.h"

// What a function may add to a size before it passes the call on.
enum { MAX_ROUNDING = 64 };

static struct map pools_of_empty_blocks;  // by address, since the address map has no place for them

static bool is_declared(struct object *block) { return block && pools_is_declared(pools_name_of(block)); }

struct object *declared_blocks_at(uint64_t address) {
    uint64_t pool = address ? map_get(&pools_of_empty_blocks, address) : 0;
    struct object *block = pool ? pools_find_block(pool, address) : NULL;
    if (pool && !block) map_remove(&pools_of_empty_blocks, address);
    if (!block) block = address_map_find(OBJECT_POOL, address);
    return is_declared(block) && object_address(block) == address ? block : NULL;
}

// A new block lies in one of another pool when one allocator feeds another. Any other block in its way is
// over, though no declared function said so.
static void end_overwritten(struct heap_event event, const struct block_request *request, struct span span) {
    for (uint64_t from = span.start; from < span.end;) {
        const struct range *range = ranges_first_overlap(&LAYERS[OBJECT_POOL], from, span.end);
        if (!range) return;
        struct object *other = &OBJECTS[range->value];
        bool may_be_host = pools_name_of(other) != request->pool || other->id > request->last_id ||
                           other->flags & OBJECT_IS_HOST;
        bool is_host = may_be_host && object_address(other) <= span.start && other->end >= span.end &&
                       other->size > request->size;
        if (is_host || other->id == request->old_id || !is_declared(other))
            from = range->end;
        else
            pools_end(event, other);
    }
}

static bool is_all_zero(struct span span) {
    if (!guest_can_access(span.start, span.end - span.start, VKI_PROT_READ)) return false;
    for (uint64_t at = span.start; at < span.end; at++)
        if (*(const char *)at) return false;
    return true;
}

// Allocators leave a large block to calloc or mmap, and then need not clear it.
static bool is_cleared(const struct block_request *request, struct span span, const struct stores *stores) {
    const struct object *host = address_map_innermost(span.start);
    if (host && host->id > request->last_id && host->size < 2 * request->size &&
        (host->kind == OBJECT_MMAP || host->flags & OBJECT_ZEROED))
        return true;
    return stores_cover(stores, span) && is_all_zero(span);
}

// A store to a freed block changes no validity, so what is inaccessible here has been written since.
static void keep_validity(uint64_t start, uint64_t end) {
    if (start < end) validity_replace(start, end, 1 << BYTE_INACCESSIBLE, BYTE_DEFINED);
}

// The bytes of `fresh` that the allocator has not written are undefined.
static void forget_unwritten(struct span fresh, const struct stores *stores) {
    while (fresh.start < fresh.end) {
        struct span next = {fresh.end, fresh.end};
        for (const struct span *each = stores->spans; each < stores->spans + stores->count; each++)
            if (each->end > fresh.start && each->start < next.start) next = *each;
        if (next.start > fresh.start) validity_set(fresh.start, next.start, BYTE_UNDEFINED);
        fresh.start = next.end;
    }
}

static void set_validity(const struct block_request *request, const struct object *old, struct span span,
                         const struct stores *stores) {
    uint64_t kept_end = span.start + request->kept_bytes;
    if (old && (old->end <= span.start || request->old_address >= span.end))
        validity_copy(span.start, request->old_address, request->kept_bytes);
    keep_validity(span.start, span.end);
    if (request->is_zeroed)
        validity_set(kept_end, span.end, BYTE_DEFINED);
    else
        forget_unwritten((struct span){kept_end, span.end}, stores);
}

// Where a freed block lay, the allocator may now have put a header, which other code may read.
static void reclaim_stores(const struct stores *stores) {
    for (const struct span *each = stores->spans; each < stores->spans + stores->count; each++)
        for (const struct range *freed;
             (freed = ranges_first_overlap(&HEAP->freed_pool_memory, each->start, each->end));) {
            uint64_t start = max_u64(freed->start, each->start), end = min_u64(freed->end, each->end);
            if (validity_is_recorded()) keep_validity(start, end);
            pools_reclaim(start, end);
        }
}

static void mark_written(const struct block_request *request, struct span span, const struct stores *stores) {
    if (span.start != request->old_address || !request->old_id)
        shadow_touch(span.start, span.start + request->kept_bytes, WRITE);
    for (const struct span *each = stores->spans; !request->is_zeroed && each < stores->spans + stores->count;
         each++)
        if (each->start < span.end && each->end > span.start)
            shadow_touch(max_u64(each->start, span.start), min_u64(each->end, span.end), WRITE);
}

// Whether a declared function that this one called has made the block already.
static bool is_passed_on(const struct block_request *request, uint64_t address) {
    const struct object *inner = declared_blocks_at(address);
    return inner && inner->id > request->last_id && inner->size - request->size < MAX_ROUNDING;
}

static struct object *old_block(const struct block_request *request) {
    struct object *old = declared_blocks_at(request->old_address);
    return old && old->id == request->old_id ? old : NULL;
}

bool declared_blocks_add(struct heap_event event, struct block_request request, uint64_t address,
                         const struct stores *stores) {
    struct span span = {address, address + request.size};
    struct object *old = old_block(&request);
    if (is_passed_on(&request, address)) {
        if (old) pools_end(event, old);
        return true;
    }
    if (!guest_can_hold_block(address, request.size)) return false;
    end_overwritten(event, &request, span);
    old = old_block(&request);
    if (!old) request.old_id = 0;
    request.is_zeroed |= !request.old_address && is_cleared(&request, span, stores);
    reclaim_stores(stores);
    if (validity_is_recorded()) set_validity(&request, old, span, stores);
    pools_observe(event, request.pool, old, address, request.size, request.is_zeroed);
    mark_written(&request, span, stores);
    if (!request.size) *map_at(&pools_of_empty_blocks, address) = request.pool;
    return true;
}
