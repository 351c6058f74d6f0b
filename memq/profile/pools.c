#include "memq/profile/pools.h"

#include "memq/profile/contents.h"
#include "memq/profile/profile.h"

#define POOLS (&PROFILE->placement.pools)
#define LAYER (&PROFILE->placement.layers[OBJECT_POOL])

struct pool {
    struct ranges blocks;  // by address, with the slot as value
    bool is_zeroed;
};

static uint64_t key_of(uint64_t pool) { return pool ? pool : POOL_NONE - 1; }

static struct pool *find_pool(uint64_t pool) { return (struct pool *)map_get(POOLS, key_of(pool)); }

static struct pool *ensure_pool(uint64_t pool) {
    uint64_t *entry = map_at(POOLS, key_of(pool));
    if (!*entry) *entry = (uint64_t)arena_allocate(sizeof(struct pool));
    return (struct pool *)*entry;
}

static struct object *find_block(uint64_t pool, uint64_t address) {
    const struct pool *found = find_pool(pool);
    const struct range *block = found ? ranges_floor(&found->blocks, address) : NULL;
    return block && block->start == address ? &OBJECTS[block->value] : NULL;
}

static void end_block(struct object *object, bool continues) {
    ranges_remove(&((struct pool *)object_annex(object)->pool)->blocks, object_address(object));
    placement_remove(object, continues);
}

// Frees the blocks in [start, end) that are nested in `host`, or all of them.
static void end_blocks_within(uint64_t start, uint64_t end, const struct object *host) {
    for (const struct range *range; (range = ranges_first_overlap(LAYER, start, end));) {
        struct object *object = &OBJECTS[range->value];
        if (host && (object->id <= host->id || object_address(object) < object_address(host)))
            start = range->end;
        else
            end_block(object, false);
    }
}

static void end_block_and_nested(struct object *object) {
    if (object->flags & OBJECT_IS_HOST) end_blocks_within(object_address(object), object->end, object);
    end_block(object, false);
}

static struct object *begin_block(uint64_t handle, struct object_birth *birth, uint32_t location) {
    struct pool *pool = ensure_pool(handle);
    struct object *twin = find_block(handle, birth->address);
    if (twin) end_block_and_nested(twin);  // The program reused it without saying so.
    struct object *host = placement_innermost(birth->address);
    if (host) host->flags |= OBJECT_IS_HOST;

    birth->kind = OBJECT_POOL;
    birth->origin = sites_at(location, OBJECT_POOL);
    if (pool->is_zeroed) birth->flags |= OBJECT_ZEROED;
    struct object *object = placement_add(birth);
    object_annex(object)->pool = (uint64_t)pool;
    placement_nest(object, host);
    ranges_insert(&pool->blocks, birth->address, object->end, object_slot(object));
    return object;
}

void pools_create(uint64_t pool, bool is_zeroed) { ensure_pool(pool)->is_zeroed = is_zeroed; }

void pools_destroy(uint64_t pool) {
    struct pool *found = find_pool(pool);
    if (!found) return;
    while (found->blocks.root) end_block_and_nested(&OBJECTS[found->blocks.root->value]);
    map_remove(POOLS, key_of(pool));
    arena_release(found, sizeof *found);
}

void pools_rename(uint64_t pool, uint64_t new_pool) {
    struct pool *found = find_pool(pool);
    if (!found || pool == new_pool) return;
    pools_destroy(new_pool);
    map_remove(POOLS, key_of(pool));
    *map_at(POOLS, key_of(new_pool)) = (uint64_t)found;
}

bool pools_exists(uint64_t pool) { return find_pool(pool); }

void pools_allocate(uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed, uint32_t location) {
    struct object_birth birth = {.address = address, .size = size, .flags = is_zeroed ? OBJECT_ZEROED : 0};
    begin_block(pool, &birth, location);
    shadow_forget(address, address + size);
    contents_renewed(address, address + size);
}

void pools_free(uint64_t pool, uint64_t address) {
    struct object *object = find_block(pool, address);
    if (object) end_block_and_nested(object);
}

void pools_move(uint64_t pool, uint64_t address, uint64_t new_address, uint64_t size, uint32_t location) {
    struct object *object = find_block(pool, address);
    if (!object) return;
    struct object_record old;
    object_describe(object, &old);
    uint64_t zeroed = min_u64(object_zeroed_bytes(object), size);
    end_block(object, true);
    struct object_birth birth = {.address = new_address, .size = size, .previous_id = old.id};
    object = begin_block(pool, &birth, location);
    object_annex(object)->name = old.name;
    object_annex(object)->zeroed_bytes = zeroed;
    // The program moved the bytes itself, and its copy has already marked the new place.
    if (size > old.size) shadow_forget(new_address + old.size, new_address + size);
    contents_resized(new_address, size, new_address, old.size);
    sites_note_realloc(object->origin, old.size, size);
}

void pools_trim(uint64_t pool, uint64_t start, uint64_t end, uint32_t location) {
    const struct pool *found = find_pool(pool);
    uint64_t next = 0;
    for (const struct range *block; found && (block = ranges_ceiling(&found->blocks, next));) {
        uint64_t address = block->start, low = max_u64(address, start), high = min_u64(block->end, end);
        next = address + 1;
        if (low == address && high == block->end) continue;
        if (low < high)
            pools_move(pool, address, low, high - low, location);
        else
            pools_free(pool, address);
    }
}

void pools_end_within(uint64_t start, uint64_t end) { end_blocks_within(start, end, NULL); }
