#include "memq/analyses/errors/bounds.h"

#include "memq/analyses/errors/blocks.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/tool/valgrind/valgrind.h"

uint64_t bounds_room(uint64_t address) {
    const struct object *object = address_map_resolve(address);
    if (object->kind == OBJECT_POOL) object = address_map_find(OBJECT_HEAP, address);
    if (object && object->flags & OBJECT_IS_OBSERVED) return BOUNDLESS;
    if (object && object->kind == OBJECT_HEAP) return object->end - address;
    if (!object || object->kind != OBJECT_OTHER) return BOUNDLESS;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->isCH ? 0 : BOUNDLESS;
}

// A host's states miss the writes that reach it through the stack pointer or a pool block.
struct span bounds_unwritten(uint64_t start, uint64_t end) {
    const struct object *object = address_map_resolve(start);
    if (!has_byte_states(object->kind) || object->flags & (OBJECT_IS_HOST | OBJECT_IS_OBSERVED))
        return (struct span){0};
    end = min_u64(end, object->end);
    start = max_u64(start, object_address(object) + object_zeroed_bytes(object));
    struct span span = {start, start};
    while (span.end < end) {
        struct byte_run run = byte_states_run(span.end, end);
        if (run.written && span.start < span.end) break;
        span.end += run.size;
        if (run.written) span.start = span.end;
    }
    return span;
}

void bounds_report(struct fault fault, enum direction direction) {
    struct error_block freed = blocks_freed_at(fault.address);
    fault.kind = freed.size          ? ERROR_USE_AFTER_FREE
                 : direction == READ ? ERROR_INVALID_READ
                                     : ERROR_INVALID_WRITE;
    report_fault(&fault);
}
