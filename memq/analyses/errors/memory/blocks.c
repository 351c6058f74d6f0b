#include "memq/analyses/errors/memory/blocks.h"

#include "memq/analyses/errors/memory/guarded_heap.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/valgrind.h"

enum { NEAR = 4096, NEAR_IN_POOL = 256, NEAR_DESCRIBED = 16, KEPT_POOL_BLOCKS = 1 << 16 };

struct freed_pool_block {
    struct error_block block;
    uint64_t host_id;  // It is forgotten with the memory that it lay in.
};

static struct {
    struct freed_pool_block *ring;
    uint64_t count;
    struct ranges by_address;
} freed_pool_blocks;

static XArray *described;
static Word first_vacant_handle;

static uint64_t end_of(const struct error_block *block) { return block->address + max_u64(block->size, 1); }

static uint64_t host_id_at(uint64_t address) {
    for (enum object_kind kind = OBJECT_HEAP; kind < OBJECT_OTHER; kind++)
        if (address_map_find(kind, address)) return address_map_find(kind, address)->id;
    return 0;
}

void blocks_note_pool_change(const struct pool_change *change, uint32_t location) {
    struct ranges *by_address = &freed_pool_blocks.by_address;
    if (change->to.start) {
        ranges_erase(by_address, change->to.start, max_u64(change->to.end, change->to.start + 1));
        return;
    }
    if (!freed_pool_blocks.ring)
        freed_pool_blocks.ring = arena_allocate(KEPT_POOL_BLOCKS * sizeof *freed_pool_blocks.ring);
    struct freed_pool_block *freed = &freed_pool_blocks.ring[freed_pool_blocks.count++ % KEPT_POOL_BLOCKS];
    uint64_t next = freed->block.address;
    for (const struct range *part; (part = ranges_first_overlap(by_address, next, end_of(&freed->block)));) {
        next = part->end;
        if (part->value == (uint64_t)freed) ranges_remove(by_address, part->start);
    }
    freed->block = (struct error_block){.id = change->old_id,
                                        .address = change->from.start,
                                        .size = change->from.end - change->from.start,
                                        .site = change->old_site,
                                        .free_stack = calls_backtrace(location)};
    freed->host_id = host_id_at(change->from.start);
    ranges_paint(by_address, freed->block.address, end_of(&freed->block), (uint64_t)freed);
}

// 0 for an address inside, and 1 for the first byte on either side.
static uint64_t distance(const struct error_block *block, uint64_t address) {
    if (!block->id) return UINT64_MAX;
    if (address <= block->address) return block->address - address;
    return address - min_u64(address, block->address + block->size - 1);
}

static struct error_block nearer(struct error_block block, struct error_block other, uint64_t address) {
    return distance(&other, address) < distance(&block, address) ? other : block;
}

struct error_block blocks_freed_at(uint64_t address) {
    const struct range *range = ranges_find(&freed_pool_blocks.by_address, address);
    const struct freed_pool_block *freed = range ? (const struct freed_pool_block *)range->value : NULL;
    if (freed && freed->host_id == host_id_at(address)) return freed->block;
    struct error_block block = guarded_block_around(address);
    return block.free_stack && !distance(&block, address) ? block : error_block_of(NULL);
}

static struct error_block pool_block_of(const struct range *range) {
    return error_block_of(range ? &OBJECTS[range->value] : NULL);
}

struct error_block blocks_nearest(uint64_t address) {
    struct error_block nearest = blocks_freed_at(address);
    if (nearest.id) return nearest;
    nearest = nearer(pool_block_of(ranges_floor(&LAYERS[OBJECT_POOL], address)),
                     pool_block_of(ranges_ceiling(&LAYERS[OBJECT_POOL], address)), address);
    if (distance(&nearest, address) <= NEAR_IN_POOL) return nearest;
    nearest = error_block_of(NULL);
    uint64_t granule = round_down(address, GRANULE);  // Each block starts one.
    for (uint64_t reach = 0; reach <= NEAR; reach += GRANULE) {
        nearest = nearer(nearest, guarded_block_around(granule - reach), address);
        nearest = nearer(nearest, guarded_block_around(granule + reach), address);
    }
    return nearest;
}

static Word described_count(void) { return described ? VG_(sizeXA)(described) : 0; }
static struct described_block *described_by(Word handle) { return VG_(indexXA)(described, handle); }

uint64_t blocks_describe(struct described_block block) {
    if (!described) described = VG_(newXA)(VG_(malloc), "memq.blocks", VG_(free), sizeof block);
    while (first_vacant_handle < described_count() && described_by(first_vacant_handle)->description)
        first_vacant_handle++;
    if (first_vacant_handle == described_count()) return VG_(addToXA)(described, &block);
    *described_by(first_vacant_handle) = block;
    return first_vacant_handle;
}

bool blocks_discard(uint64_t handle) {
    if (handle >= (uint64_t)described_count() || !described_by(handle)->description) return false;
    described_by(handle)->description = NULL;
    first_vacant_handle = min_u64(first_vacant_handle, handle);
    return true;
}

const struct described_block *blocks_described_near(uint64_t address) {
    for (Word handle = 0; handle < described_count(); handle++) {
        const struct described_block *block = described_by(handle);
        if (block->description &&
            address - block->address + NEAR_DESCRIBED < block->size + 2 * NEAR_DESCRIBED)
            return block;
    }
    return NULL;
}
