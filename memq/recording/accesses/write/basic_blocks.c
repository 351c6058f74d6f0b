#include "memq/recording/accesses/write/basic_blocks.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/windows.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/event.h"
#include "memq/recording/run/threads.h"

static struct map by_shape;

void accesses_init(void) {
    ARENA_ADD_ROOT(struct accesses, REGION_ACCESSES);
    arena_extend(REGION_BLOCKS, sizeof(struct block));
    arena_extend(REGION_EXECUTIONS, sizeof(uint64_t));
    arena_extend(REGION_CARDS, 1);
    arena_extend(REGION_POINTS, sizeof(struct point));
    NOW->thread = MAIN_THREAD;
    heap_hooks.flush_accesses = windows_close_on;
}

static uint64_t shape_hash(const struct block *shape, const uint8_t *lengths, const struct point *points) {
    uint64_t hash = hash_mix(hash_mix(0, shape->address), shape->function);
    hash = hash_mix(hash, shape->instruction_count);
    for (unsigned i = 0; i < shape->instruction_count; i++) hash = hash_mix(hash, lengths[i]);
    for (const struct point *point = points; point < points + shape->point_count; point++) {
        hash = hash_mix(hash, point->object_id);
        hash = hash_mix(hash, (uint64_t)point->size << 16 | point->instruction << 8 | point->kind << 4 |
                                  point->mode);
    }
    return hash | 1;
}

static uint32_t add_block(const struct block *shape, const uint8_t *lengths, const struct point *points) {
    struct block block = *shape;
    uint32_t id = BLOCK_COUNT;
    block.first_length = ARENA->used[REGION_LENGTHS];
    block.first_point = POINT_COUNT;
    __builtin_memcpy(arena_extend(REGION_LENGTHS, block_length_count(&block)), lengths,
                     block.instruction_count);
    for (unsigned i = 0; i < block.point_count; i++) {
        struct point point = points[i];
        point.block = id;
        if (point.kind == POINT_DYNAMIC) point.window = windows_add(POINT_COUNT);
        arena_append(REGION_POINTS, &point, sizeof point);
    }
    arena_extend(REGION_EXECUTIONS, sizeof(uint64_t));
    if (id % BLOCKS_PER_CARD == 0) arena_extend(REGION_CARDS, 1);
    return arena_append(REGION_BLOCKS, &block, sizeof block);
}

uint32_t basic_blocks_intern(const struct block *shape, const uint8_t *lengths, const struct point *points) {
    uint64_t *id = map_at(&by_shape, shape_hash(shape, lengths, points));
    if (!*id) *id = add_block(shape, lengths, points);
    return *id;
}
