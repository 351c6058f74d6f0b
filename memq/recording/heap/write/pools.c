#include "memq/recording/heap/write/pools.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/shadow/write/contents.h"
#include "memq/recording/shadow/write/shadow.h"

struct pool {
    struct ranges blocks;  // by address, with the slot as value
    uint64_t name;
    unsigned flags;
};

static uint64_t key_of(uint64_t pool) { return pool ? pool : POOL_NONE - 1; }

static struct pool *find_pool(uint64_t pool) { return (struct pool *)map_get(&HEAP->pools, key_of(pool)); }

static struct pool *ensure_pool(uint64_t pool) {
    uint64_t *entry = map_at(&HEAP->pools, key_of(pool));
    if (!*entry) *entry = (uint64_t)arena_allocate(sizeof(struct pool));
    ((struct pool *)*entry)->name = pool;
    return (struct pool *)*entry;
}

static struct pool *pool_of(struct object *block) { return (struct pool *)object_extras(block)->pool; }

uint64_t pools_name_of(struct object *block) { return pool_of(block)->name; }

struct object *pools_find_block(uint64_t pool, uint64_t address) {
    const struct pool *found = find_pool(pool);
    const struct range *block = found ? ranges_floor(&found->blocks, address) : NULL;
    return block && block->start == address ? &OBJECTS[block->value] : NULL;
}

static void join(struct pool *pool, struct object *block) {
    object_extras(block)->pool = (uint64_t)pool;
    ranges_insert(&pool->blocks, object_address(block), block->end, object_slot(block));
}

static void end_block(struct heap_event event, struct object *block, enum object_ending ending) {
    ranges_remove(&pool_of(block)->blocks, object_address(block));
    address_map_remove(event, block, ending);
}

// Only the program's own requests say when a block outlives the one around it.
static bool outlives(struct object *block, struct object *host) {
    uint64_t name = pools_name_of(block);
    return pool_of(host)->flags & POOL_SPARES_NESTED && (name == POOL_NONE || name < POOL_DECLARED);
}

// Frees the pool blocks in [start, end) that end with `host`, or all of them. Returns whether any outlives
// it.
static bool end_blocks_within(struct heap_event event, uint64_t start, uint64_t end, struct object *host) {
    bool has_survivor = false;
    for (const struct range *range; (range = ranges_first_overlap(&LAYERS[OBJECT_POOL], start, end));) {
        struct object *object = &OBJECTS[range->value];
        if (host && (object->id <= host->id || object_address(object) < object_address(host))) {
            start = range->end;
        } else if (host && outlives(object, host)) {
            start = range->end;
            has_survivor = true;
        } else {
            end_block(event, object, ENDING_FREED);
        }
    }
    return has_survivor;
}

// A stack's memory is put to other uses without a word.
static void note_freed(uint64_t start, uint64_t end) {
    if (!address_map_find(OBJECT_STACK, start)) ranges_paint(&HEAP->freed_pool_memory, start, end, 0);
}

// The change that would end `block`.
static struct pool_change ending_of(struct object *block) {
    return (struct pool_change){.pool = pool_of(block)->name,
                                .from = {object_address(block), block->end},
                                .old_id = block->id,
                                .old_site = block->site_id,
                                .is_observed = block->flags & OBJECT_IS_OBSERVED};
}

static void announce(struct pool_change change, struct object *new_block) {
    if (!heap_hooks.on_pool_change) return;
    if (new_block) {
        change.pool = pool_of(new_block)->name;
        change.to = (struct span){object_address(new_block), new_block->end};
        change.is_zeroed = new_block->flags & OBJECT_ZEROED;
        change.is_observed = new_block->flags & OBJECT_IS_OBSERVED;
    }
    heap_hooks.on_pool_change(&change);
}

void pools_end(struct heap_event event, struct object *block) {
    struct pool_change change = ending_of(block);
    bool has_survivor =
        block->flags & OBJECT_IS_HOST && end_blocks_within(event, object_address(block), block->end, block);
    if (!has_survivor) note_freed(object_address(block), block->end);
    end_block(event, block, ENDING_FREED);
    announce(change, NULL);
}

// Frees the observed heap blocks that overlap [start, end).
static void end_observed_within(struct heap_event event, uint64_t start, uint64_t end) {
    for (const struct range *range; (range = ranges_first_overlap(&LAYERS[OBJECT_HEAP], start, end));) {
        start = range->end;
        if (!(range->value & LAYER_SLAB) && OBJECTS[range->value].flags & OBJECT_IS_OBSERVED)
            pools_end(event, &OBJECTS[range->value]);
    }
}

static struct object *begin_block(struct heap_event event, uint64_t name, struct object_birth *birth) {
    struct pool *pool = ensure_pool(name);
    bool is_observed = name != POOL_NONE && name & POOL_OBSERVED;
    struct object *old = pools_find_block(name, birth->address);
    if (old) pools_end(event, old);  // The program reused it without saying so.
    if (is_observed) end_observed_within(event, birth->address, birth->address + birth->size);
    struct object *host = address_map_innermost(birth->address);
    if (host) host->flags |= OBJECT_IS_HOST;
    if (is_observed &&
        ranges_first_overlap(&HEAP->freed_pool_memory, birth->address, birth->address + birth->size))
        HEAP->own_allocator.may_hide_bugs = true;
    pools_reclaim(birth->address, birth->address + birth->size);

    birth->kind = is_observed && !(host && has_byte_states(host->kind)) ? OBJECT_HEAP : OBJECT_POOL;
    birth->site_id = sites_at(event.stack, birth->kind);
    if (is_observed) birth->flags |= OBJECT_IS_OBSERVED;
    if (pool->flags & POOL_IS_ZEROED) birth->flags |= OBJECT_ZEROED;
    struct object *block = address_map_add(event, birth);
    address_map_nest(block, host);
    join(pool, block);
    return block;
}

void pools_create(uint64_t pool, unsigned flags) { ensure_pool(pool)->flags = flags; }

void pools_destroy(struct heap_event event, uint64_t pool) {
    struct pool *found = find_pool(pool);
    if (!found) return;
    while (found->blocks.root) pools_end(event, &OBJECTS[found->blocks.root->value]);
    map_remove(&HEAP->pools, key_of(pool));
    arena_release(found, sizeof *found);
}

void pools_rename(struct heap_event event, uint64_t pool, uint64_t new_pool) {
    struct pool *found = find_pool(pool);
    if (!found || pool == new_pool) return;
    pools_destroy(event, new_pool);
    map_remove(&HEAP->pools, key_of(pool));
    *map_at(&HEAP->pools, key_of(new_pool)) = (uint64_t)found;
    found->name = new_pool;
}

bool pools_exists(uint64_t pool) { return find_pool(pool); }

void pools_merge(struct heap_event event, uint64_t pool, uint64_t into) {
    struct pool *found = find_pool(pool);
    while (found && found->blocks.root) {
        struct object *block = &OBJECTS[found->blocks.root->value];
        ranges_remove(&found->blocks, object_address(block));
        join(ensure_pool(into), block);
    }
    pools_destroy(event, pool);
}

void pools_allocate(struct heap_event event, uint64_t pool, uint64_t address, uint64_t size, bool is_zeroed) {
    struct object_birth birth = {.address = address, .size = size, .flags = is_zeroed ? OBJECT_ZEROED : 0};
    announce((struct pool_change){0}, begin_block(event, pool, &birth));
    shadow_forget(address, address + size);
    contents_renewed(address, address + size);
}

void pools_free(struct heap_event event, uint64_t pool, uint64_t address) {
    struct object *block = pools_find_block(pool, address);
    if (block) pools_end(event, block);
}

static void move(struct heap_event event, uint64_t pool, struct object *block, uint64_t address,
                 uint64_t size) {
    struct object_record old;
    object_describe(block, &old);
    uint64_t zeroed = min_u64(object_zeroed_bytes(block), size), kept = min_u64(old.size, size);
    bool is_moved = address != old.address;
    if (is_moved && !(block->flags & OBJECT_IS_HOST)) note_freed(old.address, block->end);
    struct pool_change change = ending_of(block);
    end_block(event, block, ENDING_REALLOCATED);
    struct object_birth birth = {.address = address, .size = size, .previous_id = old.id};
    block = begin_block(event, pool, &birth);
    object_extras(block)->name = old.name;
    object_extras(block)->zeroed_bytes = zeroed;
    // The program's own copy has marked the new place. An allocator's went to memory that keeps no states.
    if (is_moved && block->flags & OBJECT_IS_OBSERVED) shadow_touch(address, address + kept, WRITE);
    shadow_forget(address + kept, address + size);
    contents_resized(address, size, address, old.size);
    sites_note_realloc(block->site_id, old.size, size);
    announce(change, block);
}

void pools_move(struct heap_event event, uint64_t pool, uint64_t address, uint64_t new_address,
                uint64_t size) {
    struct object *block = pools_find_block(pool, address);
    if (block) move(event, pool, block, new_address, size);
}

void pools_trim(struct heap_event event, uint64_t pool, uint64_t start, uint64_t end) {
    const struct pool *found = find_pool(pool);
    uint64_t next = 0;
    for (const struct range *block; found && (block = ranges_ceiling(&found->blocks, next));) {
        uint64_t address = block->start, low = max_u64(address, start), high = min_u64(block->end, end);
        next = address + 1;
        if (low == address && high == block->end) continue;
        if (low < high)
            pools_move(event, pool, address, low, high - low);
        else
            pools_free(event, pool, address);
    }
}

void pools_observe(struct heap_event event, uint64_t pool, struct object *old, uint64_t address,
                   uint64_t size, bool is_zeroed) {
    if (old)
        move(event, pool, old, address, size);
    else
        pools_allocate(event, pool, address, size, is_zeroed);
}

struct object *pools_observed_at(uint64_t address) {
    struct object *block =
        address && HEAP->own_allocator.observed_function ? address_map_innermost(address) : NULL;
    if (block && !(block->flags & OBJECT_IS_OBSERVED)) block = address_map_find(OBJECT_HEAP, address);
    return block && block->flags & OBJECT_IS_OBSERVED && object_address(block) == address ? block : NULL;
}

void pools_reclaim(uint64_t start, uint64_t end) { ranges_erase(&HEAP->freed_pool_memory, start, end); }

void pools_end_within(struct heap_event event, uint64_t start, uint64_t end) {
    end_blocks_within(event, start, end, NULL);
    if (HEAP->own_allocator.observed_function) end_observed_within(event, start, end);
    pools_reclaim(start, end);
}
