#include "memq/tool/heap/slab_memory.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/shadow/write/shadow.h"
#include "memq/tool/heap/backing.h"
#include "memq/tool/heap/quarantine.h"

_Static_assert((int)SLAB_SIZE == (int)CHUNK_SPAN, "a block's cells must be consecutive");

enum {
    BATCH_SIZE = 128 * SLAB_SIZE,
    FIRST_BLOCK = GRANULE,  // Most sizes then never come to a round address: see backing.h.
};

#define BLOCKS (&LAYERS[OBJECT_HEAP])

// Memory that slabs had before, by the smallest class for which its gaps proved too narrow.
enum { UNTRIED = SLAB_CLASSES };
static struct ranges recycled[UNTRIED + 1];
static uint64_t spare, spare_end;     // memory that no slab had
static struct ranges spare_slots;     // by number
static struct map with_remnants;      // a set of the slabs' addresses
static struct ranges ended_remnants;  // that are still in the quarantine

static void return_slots(uint64_t first, uint64_t end) {
    struct range *below = ranges_floor(&spare_slots, first), *above = ranges_ceiling(&spare_slots, end);
    if (above && above->start == end) {
        end = above->end;
        ranges_remove(&spare_slots, above->start);
    }
    if (below && below->end == first)
        below->end = end;
    else
        ranges_insert(&spare_slots, first, end, 0);
}

// Returns the first of `*count` in a row, which may become fewer.
static uint32_t take_slots(uint32_t *count) {
    const struct range *range = ranges_ceiling(&spare_slots, 0);
    if (!range) return objects_add_slots(*count);
    uint32_t first = range->start;
    *count = min_u64(*count, range->end - first);
    ranges_erase(&spare_slots, first, first + *count);
    return first;
}

static const struct range *first_remnant(uint64_t start, uint64_t end) {
    const struct range *live = ranges_first_overlap(BLOCKS, start, end);
    const struct range *ended = ranges_first_overlap(&ended_remnants, start, live ? live->start : end);
    return ended ? ended : live;
}

// Moves on to the next gap between remnants in [gap->end, limit). A remnant keeps its spare bytes.
static bool next_gap(struct span *gap, uint64_t limit) {
    for (uint64_t start = gap->end; start < limit;) {
        const struct range *remnant = first_remnant(start, limit);
        *gap = (struct span){start, remnant ? remnant->start : limit};
        if (gap->end > start) return true;
        start = max_u64(round_up(remnant->end + SLAB_SPARE, GRANULE),
                        remnant->start + slab_block_size(slab_class(0)));
    }
    return false;
}

// Returns the link that the next vacant block goes into.
static uint32_t *add_blocks(struct slab *slab, uint32_t *link, struct span gap) {
    uint64_t block_size = slab_block_size(slab->class), start = gap.start;
    struct cell *cell = shadow_cell(start);
    for (uint32_t count; (count = (gap.end - start) / block_size);) {
        uint32_t first = take_slots(&count);
        address_map_add_slab(start, block_size, count, first);
        for (uint32_t slot = first; slot < first + count; slot++, start += block_size) {
            OBJECTS[slot] = (struct object){.flags = OBJECT_IN_SLAB, .slab_address = start};
            for (uint64_t offset = 0; offset < block_size; offset += GRANULE) cell++->slot = slot;
            if (heap_is_round(start)) continue;
            *link = slot;
            link = &OBJECTS[slot].next_vacant;
            slab->block_count++;
        }
    }
    return link;
}

// Returns whether there are remnants.
static bool forget_gaps(uint64_t address, bool discards) {
    for (struct span gap = {.end = address}; next_gap(&gap, address + SLAB_SIZE);) {
        shadow_forget(gap.start, gap.end);
        if (discards) backing_discard(gap.start, gap.end);
    }
    return first_remnant(address, address + SLAB_SIZE);
}

static struct slab *lay_out(unsigned class, uint64_t address) {
    if (!forget_gaps(address, false)) map_remove(&with_remnants, address);
    shadow_own_cell(address);
    arena_reserve(REGION_RECORDER, (shadow_chunk(address) + 1ULL) * sizeof *SLABS);
    struct slab *slab = &SLABS[shadow_chunk(address)];
    *slab = (struct slab){.address = address, .class = class};
    uint32_t *link = &slabs.first_vacant[class];
    for (struct span gap = {.end = address + FIRST_BLOCK}; next_gap(&gap, address + SLAB_SIZE);)
        link = add_blocks(slab, link, gap);
    return slab;
}

static uint64_t take_memory(unsigned class) {
    quarantine_release_due();
    for (struct ranges *wider = &recycled[class + 1]; wider <= &recycled[UNTRIED]; wider++) {
        if (!wider->root) continue;
        uint64_t address = ranges_ceiling(wider, 0)->start;
        ranges_remove(wider, address);
        return address;
    }
    if (spare == spare_end) {
        uint64_t batch = backing_allocate(BATCH_SIZE, SLAB_SIZE);
        if (!batch) return 0;
        spare = batch;
        spare_end = batch + BATCH_SIZE;
    }
    spare += SLAB_SIZE;
    return spare - SLAB_SIZE;
}

// Blocks of a slab that lie side by side, as their slots do.
struct stretch {
    struct span span;
    uint32_t first_slot, end_slot;
};

// Moves on to the slab's next one.
static bool next_stretch(struct stretch *stretch, const struct slab *slab) {
    for (const struct range *range;
         (range = ranges_first_overlap(BLOCKS, stretch->span.end, slab->address + SLAB_SIZE));) {
        stretch->span = (struct span){range->start, range->end};
        if (!(range->value & LAYER_SLAB)) continue;
        stretch->first_slot = (uint32_t)range->value;
        stretch->end_slot = stretch->first_slot + (range->end - range->start) / slab_block_size(slab->class);
        return true;
    }
    return false;
}

int slab_memory_count_live(const struct slab *slab) {
    int count = 0;
    for (struct stretch stretch = {.span.end = slab->address}; next_stretch(&stretch, slab);)
        for (uint32_t slot = stretch.first_slot; slot < stretch.end_slot; slot++) {
            if (OBJECTS[slot].end && OBJECTS[slot].flags & OBJECT_IS_HOST) return -1;
            count += OBJECTS[slot].end != 0;
        }
    return count;
}

// Returns whether there are remnants.
static bool take_apart(const struct slab *slab) {
    uint64_t address = slab->address;
    bool has_live = slab->freed_count < slab->block_count;
    for (struct stretch stretch = {.span.end = address}; next_stretch(&stretch, slab);) {
        address_map_remove_slab(stretch.span.start);
        uint32_t first = stretch.first_slot;
        for (uint32_t slot = first; has_live && slot < stretch.end_slot; slot++) {
            if (!OBJECTS[slot].end) continue;
            address_map_keep_alone(&OBJECTS[slot]);
            if (first < slot) return_slots(first, slot);
            first = slot + 1;
        }
        if (first < stretch.end_slot) return_slots(first, stretch.end_slot);
    }
    if (has_live) *map_at(&with_remnants, address) = true;
    return forget_gaps(address, has_live);
}

bool slab_memory_add(unsigned class) {
    for (uint64_t address; (address = take_memory(class));) {
        const struct slab *slab = lay_out(class, address);
        if (slab->block_count) return true;
        take_apart(slab);
        ranges_insert(&recycled[class], address, address + SLAB_SIZE, 0);
    }
    return false;
}

void slab_memory_remove(const struct slab *slab, uint64_t due) {
    uint64_t address = slab->address;
    quarantine_add(address, SLAB_SIZE, due, take_apart(slab) ? QUARANTINED_GAPS : QUARANTINED_SLAB);
}

void slab_memory_recycle(uint64_t address) {
    ranges_insert(&recycled[UNTRIED], address, address + SLAB_SIZE, 0);
}

bool slab_memory_has_remnant(uint64_t address) {
    return map_get(&with_remnants, round_down(address, SLAB_SIZE));
}

// Its slot went to those of large blocks, where more and more would gather.
void slab_memory_end_remnant(uint64_t address, uint64_t size, uint64_t due) {
    uint32_t slot = object_slot(objects_take_slot());
    return_slots(slot, slot + 1);
    ranges_insert(&ended_remnants, address, address + max_u64(size, 1), 0);
    quarantine_add(address, size, due, QUARANTINED_REMNANT);
}

void slab_memory_recycle_remnant(uint64_t address) {
    ranges_remove(&ended_remnants, address);
    address = round_down(address, SLAB_SIZE);
    for (struct ranges *narrow = recycled; narrow < &recycled[UNTRIED]; narrow++) {
        if (!narrow->root || !ranges_find(narrow, address)) continue;
        ranges_remove(narrow, address);
        slab_memory_recycle(address);
    }
}
