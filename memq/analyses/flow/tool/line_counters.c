#include "memq/analyses/flow/tool/line_counters.h"

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/address_map.h"

enum { WIDE_BYTES = 8 << 20, WIDE_INSTRUCTIONS = 100000000, ALL_BYTES = 32 << 20 };

struct line_counter *recent_line_counters[1 << RECENT_COUNTER_BITS];

static struct map counter_ids;  // by a hash of all that tells counters apart

void line_counters_init(void) {
    arena_extend(REGION_WATCH, sizeof *WATCH);
    struct line_counter *none = arena_extend(REGION_LINE_COUNTERS, sizeof *LINE_COUNTERS);
    for (size_t i = 0; i < 1 << RECENT_COUNTER_BITS; i++) recent_line_counters[i] = none;
}

static uint64_t spent_bytes(void) {
    return ARENA->used[REGION_LINE_COUNTERS] + ARENA->used[REGION_LINE_COUNTS];
}

void watch_review(void) {
    if (WATCH->is_narrow || LINE_COUNTER_COUNT == 1) return;
    if (spent_bytes() < WIDE_BYTES && NOW->clock - WATCH->began_at < WIDE_INSTRUCTIONS) return;
    WATCH->is_narrow = true;
    for (const struct line_counter *counter = LINE_COUNTERS + 1; counter < LINE_COUNTERS + LINE_COUNTER_COUNT;
         counter++)
        if (!counter->line->shared) counter->line->is_watched = false;
}

// Stack lines are not watched until they are shared, since most never are.
void watch_consider(struct cache_line *line, uint32_t access_site) {
    if (line->is_watched) return;
    if (WATCH->is_narrow)
        line->is_watched = line->shared && line->use.written && line->use.accesses >= STEADY_START;
    else
        line->is_watched =
            line->shared || (!line->is_reused && ACCESS_SITES[access_site].kind != ACCESS_STACK);
}

static uint32_t add_counter(struct line_counter counter) {
    const struct access_site *access_site = &ACCESS_SITES[counter.key.access_site];
    if (LINE_COUNTER_COUNT == 1) WATCH->began_at = NOW->clock;
    counter.line->has_counters = true;
    counter.stack = calls_backtrace(
        code_location(access_site_address(access_site), BASIC_BLOCKS[access_site->bb].function, false));
    counter.counts = arena_extend(REGION_LINE_COUNTS, CACHE_LINE / counter.stride * sizeof *counter.counts);
    return arena_append(REGION_LINE_COUNTERS, &counter, sizeof counter);
}

void line_counters_add_any(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                           uint32_t access_site) {
    const struct object *object = address_map_resolve(address);
    unsigned stride = size & -size;
    struct line_counter wanted = {.key.all = line_counter_key(line, access_site, direction),
                                  .start = round_down(address, CACHE_LINE) + address % stride,
                                  .object_start = object_address(object),
                                  .object_end = object->end,
                                  .line = line,
                                  .site_id = object->site_id,
                                  .stride = stride};
    uint64_t key = hash_mix(hash_mix(hash_mix(0, wanted.key.all), wanted.start), wanted.object_end);
    key = hash_mix(key, (uint64_t)wanted.site_id << 8 | stride) | 1ULL << 63;
    uint32_t id = map_get(&counter_ids, key);
    if (!id && spent_bytes() >= ALL_BYTES) {
        line->is_watched = false;
        return;
    }
    if (!id) *map_at(&counter_ids, key) = id = add_counter(wanted);
    LINE_COUNTERS[id].counts[(address - wanted.start) / stride]++;
    *recent_counter(address, access_site, direction, object) = &LINE_COUNTERS[id];
}
