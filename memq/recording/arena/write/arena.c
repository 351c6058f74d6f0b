#include "memq/recording/arena/write/arena.h"

enum { MIN_EXTENT = 64 * ARENA_PAGE, MIN_ALLOCATION_LOG2 = 4 };

_Static_assert(sizeof(struct arena) <= ARENA_HEADER_SIZE, "the header must fit its extent");

static void add_extent(unsigned region, const struct extent *extent) {
    ARENA->extents[ARENA->extent_count] = *extent;
    ARENA->mapped[region] += extent->size;
    ARENA->file_size += extent->size;
    publish_fence();
    ARENA->extent_count++;
}

void arena_init(void) {
    struct extent header = {.address = REGION_ADDRESS(REGION_ARENA), .size = ARENA_HEADER_SIZE};
    arena_map_extent(&header);
    add_extent(REGION_ARENA, &header);
}

// Growth by a quarter fills a region's whole span in under 70 extents.
static void *ensure_mapped(unsigned region, uint64_t size) {
    uint64_t mapped = ARENA->mapped[region], needed = ARENA->used[region] + size;
    if (unlikely(needed > mapped)) {
        struct extent extent = {
            .address = REGION_ADDRESS(region) + mapped,
            .file_offset = ARENA->file_size,
            .size = round_up(max_u64(needed - mapped, mapped / 4), MIN_EXTENT),
        };
        arena_map_extent(&extent);
        add_extent(region, &extent);
    }
    return REGION(char, region) + ARENA->used[region];
}

void *arena_extend(unsigned region, uint64_t size) {
    void *added = ensure_mapped(region, size);
    ARENA->used[region] += size;
    return added;
}

void arena_reserve(unsigned region, uint64_t size) {
    if (size > ARENA->used[region]) arena_extend(region, size - ARENA->used[region]);
}

uint32_t arena_append(unsigned region, const void *element, size_t size) {
    if (!ARENA->used[region]) arena_extend(region, size);
    __builtin_memcpy(ensure_mapped(region, size), element, size);
    publish_fence();
    ARENA->used[region] += size;
    return ARENA->used[region] / size - 1;
}

static unsigned size_class(size_t size) {
    return size <= 1 << MIN_ALLOCATION_LOG2 ? MIN_ALLOCATION_LOG2 : floor_log2(size - 1) + 1;
}

void *arena_allocate(size_t size) {
    unsigned class = size_class(size);
    void **memory = ARENA->free_lists[class];
    if (!memory) return arena_extend(REGION_POOL, 1ULL << class);
    ARENA->free_lists[class] = *memory;
    return __builtin_memset(memory, 0, max_u64(size, sizeof *memory));
}

void arena_release(void *memory, size_t size) {
    if (!memory) return;
    void **list = &ARENA->free_lists[size_class(size)];
    publish_fence();
    *(void **)memory = *list;
    *list = memory;
}

const char *arena_text(const char *text, size_t length) {
    return __builtin_memcpy(arena_allocate(length + 1), text, length);
}
