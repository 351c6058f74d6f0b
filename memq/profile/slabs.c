#include "memq/profile/slabs.h"

#include "memq/profile/heap.h"
#include "memq/profile/profile.h"

_Static_assert((int)SLAB_SIZE == (int)CHUNK_SPAN, "a block's cells must be consecutive");

enum { BATCH_SIZE = 128 * SLAB_SIZE };

static uint64_t take_memory(void) {
    struct slabs *slabs = &PROFILE->slabs;
    if (slabs->spare == slabs->spare_end) {
        uint64_t batch = heap_host_allocate(BATCH_SIZE, SLAB_SIZE);
        if (!batch) return 0;
        slabs->spare = batch;
        slabs->spare_end = batch + BATCH_SIZE;
    }
    slabs->spare += SLAB_SIZE;
    return slabs->spare - SLAB_SIZE;
}

bool slabs_add(unsigned class) {
    uint64_t address = take_memory();
    if (!address) return false;
    uint64_t block_size = slab_block_size(class);
    uint32_t count = SLAB_SIZE / block_size, first = objects_add_slots(count);
    ranges_paint(&PROFILE->placement.layers[OBJECT_HEAP], address, address + count * block_size,
                 PLACEMENT_SLAB | (uint64_t) class << 32 | first);
    windows_close_on(&OBJECTS[SLOT_OTHER]);
    shadow_forget(address, address + SLAB_SIZE);
    struct cell *cell = shadow_own_cell(address);
    for (uint32_t i = 0; i < count; i++) {
        OBJECTS[first + i] = (struct object){
            .flags = OBJECT_IN_SLAB,
            .slab_address = address + i * block_size,
            .next_vacant = i + 1 < count ? first + i + 1 : PROFILE->slabs.first_vacant[class],
        };
        for (uint64_t offset = 0; offset < block_size; offset += GRANULE) cell++->slot = first + i;
    }
    PROFILE->slabs.first_vacant[class] = first;
    return true;
}

struct slab_block slabs_block_at(const struct range *slab, uint64_t address) {
    uint64_t block_size = slab_block_size((uint8_t)(slab->value >> 32));
    uint64_t index = (address - slab->start) / block_size, start = slab->start + index * block_size;
    return (struct slab_block){&OBJECTS[(uint32_t)slab->value + index], start, start + block_size};
}
