// What is known of the bytes in a live block without reading them.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/heap/objects.h"

static inline bool is_live_block(const struct object *object) {
    return object->end && (object->kind == OBJECT_HEAP || object->kind == OBJECT_POOL);
}

// Whether the shadow tells which of its bytes have been written. That takes a recorder that sees stores.
static inline bool knows_written_bytes(const struct object *block) {
    return BASIC_BLOCK_COUNT > 1 && !(block->flags & OBJECT_IS_HOST) &&
           !(block->kind == OBJECT_POOL && block->previous_id);
}

// Those of its bytes in [start, end) that have been written. What calloc zeroed does not count.
static inline uint64_t count_written_bytes(const struct object *block, uint64_t start, uint64_t end) {
    return end - start - (knows_written_bytes(block) ? byte_states_count(start, end, 0).unwritten : 0);
}
