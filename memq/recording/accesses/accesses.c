#include "memq/recording/accesses/accesses.h"

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"

uint64_t accesses_counted_executions(uint32_t id) {
    const struct basic_block *bb = &BASIC_BLOCKS[id];
    return (ACCOUNTING->is_counting_off ? bb->charged : EXECUTIONS[id]) - bb->uncounted;
}

// The walk is bounded, since a kill may have torn the list.
void accesses_add_pending(const struct object *object, struct counts *counts) {
    if (!(object->flags & OBJECT_HAS_WINDOWS) || ACCOUNTING->is_counting_off) return;
    uint32_t slot = object_slot(object), id = FIRST_WINDOWS[slot];
    for (uint32_t left = WINDOW_COUNT; left && WINDOW_LINKS[id].slot == slot;
         left--, id = WINDOW_LINKS[id].next) {
        const struct access_site *access_site = &ACCESS_SITES[WINDOWS[id].access_site];
        counts_record(counts, access_site->mode, WINDOWS[id].hits, WINDOWS[id].hits * access_site->size);
    }
}
