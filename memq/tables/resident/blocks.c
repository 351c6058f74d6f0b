#include "memq/tables/resident/blocks.h"

#include <stdlib.h>

#include "memq/recording/heap/heap.h"

static bool is_block(const struct object *object) { return object->end && object->kind == OBJECT_HEAP; }

uint64_t blocks_resident_bytes(struct resident_areas *areas) {
    uint64_t sum = 0;
    for (const struct object *block = OBJECTS, *end = OBJECTS + SLOT_COUNT; block < end; block++) {
        if (!is_block(block)) continue;
        sum += object_weight(block) * areas_present_bytes(areas, object_address(block), block->end);
    }
    return sum;
}

struct page {
    uint32_t used_bytes, blocks;
};

struct pages {
    ARRAY(struct page) list;
    struct key_index index;
};

// Only a block's first and last pages can have room. What glibc adds to a block is not free either.
static unsigned outer_parts(const struct object *block, struct span parts[2]) {
    uint64_t start = object_address(block),
             end = start + max_u64(round_up(block->size + sizeof(size_t), 16), 32);
    uint64_t last_page = round_down(max_u64(block->end - 1, start), ARENA_PAGE);
    parts[0] = (struct span){start, min_u64(end, round_down(start, ARENA_PAGE) + ARENA_PAGE)};
    parts[1] = (struct span){last_page, min_u64(end, last_page + ARENA_PAGE)};
    return last_page > start ? 2 : 1;
}

static struct page *page_at(struct pages *pages, uint64_t address) {
    return ARRAY_AT_KEY(&pages->list, &pages->index, address / ARENA_PAGE + 1);
}

static bool fill_pages(struct pages *pages) {
    for (const struct object *block = OBJECTS, *end = OBJECTS + SLOT_COUNT; block < end; block++) {
        if (!is_block(block)) continue;
        struct span parts[2];
        for (unsigned i = outer_parts(block, parts); i--;) {
            struct page *page = page_at(pages, parts[i].start);
            if (!page) return false;
            page->used_bytes += parts[i].end - parts[i].start;
            page->blocks++;
        }
    }
    return true;
}

bool blocks_add_pinned(struct resident_areas *areas, double *by_site) {
    struct pages pages = {0};
    bool is_filled = fill_pages(&pages);
    for (const struct object *block = OBJECTS, *end = OBJECTS + SLOT_COUNT; block < end; block++) {
        if (!is_block(block)) continue;
        struct span parts[2];
        for (unsigned i = is_filled ? outer_parts(block, parts) : 0; i--;) {
            const struct page *page = page_at(&pages, parts[i].start);
            if (page && page->used_bytes < ARENA_PAGE &&
                areas_present_bytes(areas, parts[i].start, parts[i].start + 1))
                by_site[block->site_id] += (double)(ARENA_PAGE - page->used_bytes) / page->blocks;
        }
    }
    free(pages.list.items);
    key_index_deinit(&pages.index);
    return is_filled && !areas->has_failed;
}
