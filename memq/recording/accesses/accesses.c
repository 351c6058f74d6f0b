#include "memq/recording/accesses/accesses.h"

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"

uint64_t accesses_counted_executions(uint32_t id) {
    const struct block *block = &BLOCKS[id];
    return (TALLY->is_counting_off ? block->settled : EXECUTIONS[id]) - block->uncounted;
}

// The walk is bounded, since a kill may have torn the list.
void accesses_add_pending(const struct object *object, struct counts *counts) {
    if (!(object->flags & OBJECT_HAS_WINDOWS)) return;
    uint32_t slot = object_slot(object), id = FIRST_WINDOWS[slot];
    for (uint32_t left = WINDOW_COUNT; left && WINDOW_LINKS[id].slot == slot;
         left--, id = WINDOW_LINKS[id].next) {
        const struct point *point = &POINTS[WINDOWS[id].point];
        counts_record(counts, point->mode, WINDOWS[id].hits, WINDOWS[id].hits * point->size);
    }
}
