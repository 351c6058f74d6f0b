// The arena's maps against plain arrays, and the summaries of the heap against a full history.
#include <stdlib.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/sites.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/heap/heap.h"
#include "memq/tool/heap/slabs.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

enum { SEEDS = 8, KEYS = 300, STEPS = 20000 };

START_TEST(a_map_is_an_array) {
    recorder_begin(0, _i);
    struct map map = {0};
    uint64_t model[KEYS] = {0};
    for (int step = 1; step < STEPS; step++) {
        uint64_t key = 1 + random_below(KEYS - 1);
        if (map_get(&map, key) != model[key]) ck_abort_msg("key %lu differs", key);
        if (random_below(2))
            *map_at(&map, key) = model[key] = step;
        else
            map_remove(&map, key), model[key] = 0;
    }
}

START_TEST(painted_ranges_are_an_array) {
    recorder_begin(0, _i);
    struct ranges ranges = {0};
    uint64_t model[KEYS] = {0};
    for (int step = 1; step < STEPS / 10; step++) {
        uint64_t start = random_below(KEYS), end = min_u64(start + random_below(30), KEYS);
        uint64_t value = random_below(3) ? step : 0;
        if (value)
            ranges_paint(&ranges, start, end, value);
        else
            ranges_erase(&ranges, start, end);
        while (start < end) model[start++] = value;
        for (uint64_t address = 0; address < KEYS; address++) {
            const struct range *range = ranges_find(&ranges, address);
            if ((range ? range->value : 0) != model[address]) ck_abort_msg("address %lu differs", address);
        }
    }
}

START_TEST(every_small_request_has_its_spare_bytes) {
    for (uint64_t size = 0; size <= SLAB_MAX_REQUEST; size++) {
        unsigned class = slab_class(size);
        bool is_snug = class == slab_class(0) || slab_block_size(class - 1) < size + SLAB_SPARE;
        if (class >= SLAB_CLASSES || slab_block_size(class) < size + SLAB_SPARE || !is_snug)
            ck_abort_msg("%lu bytes get class %u", size, class);
    }
}

enum { SITE_TOTAL = 6, BLOCK_TOTAL = 40 };

struct history {
    struct {
        uint64_t address, size;
        int site;
    } blocks[BLOCK_TOTAL];
    uint64_t live, peak;
    struct site_history {
        uint64_t live, at_peak;
    } sites[SITE_TOTAL];
    uint64_t freed_sizes[STEPS], freed_count;
};

static void allocate_or_free(struct history *history) {
    __auto_type block = &history->blocks[random_below(BLOCK_TOTAL)];
    NOW->clock += 1 + random_below(20000);
    if (block->address) {
        heap_free(block->address);
        history->freed_sizes[history->freed_count++] = block->size;
        block->address = 0;
    } else {
        block->site = random_below(SITE_TOTAL);
        block->size = random_below(100000);
        block->address = heap_allocate(block->size, GRANULE, false, code_location(block->site, 0, false));
    }
    uint64_t change = block->address ? block->size : -block->size;
    history->sites[block->site].live += change;
    if ((history->live += change) <= history->peak) return;
    history->peak = history->live;
    for (int site = 0; site < SITE_TOTAL; site++) history->sites[site].at_peak = history->sites[site].live;
}

static int descending(const void *a, const void *b) {
    return (*(const uint64_t *)a < *(const uint64_t *)b) - (*(const uint64_t *)a > *(const uint64_t *)b);
}

START_TEST(summaries_keep_the_peak_and_the_largest) {
    static struct history history;
    recorder_begin(10, _i);
    for (int step = 0; step < STEPS; step++) allocate_or_free(&history);

    for (int site = 0; site < SITE_TOTAL; site++)
        ck_assert_uint_eq(site_at_peak(&SITES[sites_at(code_location(site, 0, false), OBJECT_HEAP)]).bytes,
                          history.sites[site].at_peak);

    uint32_t count;
    struct timeline_row present;
    timeline_present(&present);
    const struct timeline_row *rows = timeline_rows(&count);
    ck_assert_uint_gt(count, TIMELINE_ROWS / 4);
    while (count--) present.max_live_bytes = max_u64(present.max_live_bytes, rows[count].max_live_bytes);
    ck_assert_uint_eq(present.max_live_bytes, history.peak);

    uint64_t largest[LARGEST_KEPT];
    for (int i = 0; i < LARGEST_KEPT; i++) largest[i] = FREED->largest[i].record.size;
    qsort(largest, LARGEST_KEPT, sizeof *largest, descending);
    qsort(history.freed_sizes, history.freed_count, sizeof *largest, descending);
    ck_assert_mem_eq(largest, history.freed_sizes, sizeof largest);
}

int main(void) {
    TCase *tests = tcase_create("containers");
    tcase_add_loop_test(tests, a_map_is_an_array, 0, SEEDS);
    tcase_add_loop_test(tests, painted_ranges_are_an_array, 0, SEEDS);
    tcase_add_test(tests, every_small_request_has_its_spare_bytes);
    tcase_add_loop_test(tests, summaries_keep_the_peak_and_the_largest, 0, SEEDS);
    return run_tests("containers", tests);
}
