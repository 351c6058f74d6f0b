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
    arena_extend(REGION_BASIC_BLOCKS, sizeof(struct basic_block));
    arena_extend(REGION_EXECUTIONS, sizeof(uint64_t));
    arena_extend(REGION_DIRTY_FLAGS, 1);
    arena_extend(REGION_ACCESS_SITES, sizeof(struct access_site));
    NOW->thread = MAIN_THREAD;
    heap_hooks.flush_accesses = windows_close_on;
}

static uint64_t shape_hash(const struct basic_block *shape, const uint8_t *lengths,
                           const struct access_site *access_sites) {
    uint64_t hash = hash_mix(hash_mix(0, shape->address), shape->function);
    hash = hash_mix(hash, shape->instruction_count);
    for (unsigned i = 0; i < shape->instruction_count; i++) hash = hash_mix(hash, lengths[i]);
    for (const struct access_site *access_site = access_sites;
         access_site < access_sites + shape->access_site_count; access_site++) {
        hash = hash_mix(hash, access_site->object_id);
        hash = hash_mix(hash, (uint64_t)access_site->size << 16 | access_site->instruction << 8 |
                                  access_site->kind << 4 | access_site->mode);
    }
    return hash | 1;
}

static uint32_t add_bb(const struct basic_block *shape, const uint8_t *lengths,
                       const struct access_site *access_sites) {
    struct basic_block bb = *shape;
    uint32_t id = BASIC_BLOCK_COUNT;
    bb.first_length = ARENA->used[REGION_LENGTHS];
    bb.first_access_site = ACCESS_SITE_COUNT;
    __builtin_memcpy(arena_extend(REGION_LENGTHS, basic_block_length_count(&bb)), lengths,
                     bb.instruction_count);
    for (unsigned i = 0; i < bb.access_site_count; i++) {
        struct access_site access_site = access_sites[i];
        access_site.bb = id;
        if (access_site.kind == ACCESS_DYNAMIC) access_site.window = windows_add(ACCESS_SITE_COUNT);
        arena_append(REGION_ACCESS_SITES, &access_site, sizeof access_site);
    }
    arena_extend(REGION_EXECUTIONS, sizeof(uint64_t));
    if (id % BBS_PER_DIRTY_FLAG == 0) arena_extend(REGION_DIRTY_FLAGS, 1);
    return arena_append(REGION_BASIC_BLOCKS, &bb, sizeof bb);
}

uint32_t basic_blocks_intern(const struct basic_block *shape, const uint8_t *lengths,
                             const struct access_site *access_sites) {
    uint64_t *id = map_at(&by_shape, shape_hash(shape, lengths, access_sites));
    if (!*id) *id = add_bb(shape, lengths, access_sites);
    return *id;
}

uint32_t basic_blocks_prefix(struct instruction_id instruction) {
    const struct basic_block *whole = &BASIC_BLOCKS[instruction.bb];
    struct basic_block shape = {.address = whole->address,
                                .function = whole->function,
                                .instruction_count = instruction.index,
                                .runs_on = true};
    struct access_site access_sites[whole->access_site_count + 1];
    for (unsigned i = 0; i < whole->access_site_count; i++) {
        struct access_site access_site = ACCESS_SITES[whole->first_access_site + i];
        if (access_site.kind == ACCESS_DYNAMIC) access_site.window = 0;
        if (access_site.instruction < instruction.index)
            access_sites[shape.access_site_count++] = access_site;
    }
    return basic_blocks_intern(&shape, &LENGTHS[whole->first_length], access_sites);
}
