#include "memq/analyses/flow/visits.h"

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/address_map.h"

enum { WIDE_BYTES = 8 << 20, WIDE_INSTRUCTIONS = 100000000, ALL_BYTES = 32 << 20 };

struct visit *recent_visits[1 << RECENT_VISIT_BITS];

static struct map visit_ids;  // by a hash of all that tells visits apart

void visits_init(void) {
    arena_extend(REGION_WATCH, sizeof *WATCH);
    struct visit *none = arena_extend(REGION_VISITS, sizeof *VISITS);
    for (size_t i = 0; i < 1 << RECENT_VISIT_BITS; i++) recent_visits[i] = none;
}

static uint64_t spent_bytes(void) { return ARENA->used[REGION_VISITS] + ARENA->used[REGION_VISIT_COUNTS]; }

void visits_review(void) {
    if (WATCH->is_narrow || VISIT_COUNT == 1) return;
    if (spent_bytes() < WIDE_BYTES && NOW->clock - WATCH->began_at < WIDE_INSTRUCTIONS) return;
    WATCH->is_narrow = true;
    for (const struct visit *visit = VISITS + 1; visit < VISITS + VISIT_COUNT; visit++)
        if (!visit->line->shared) visit->line->is_watched = false;
}

// Most lines of a stack stay their thread's own.
void visits_consider(struct cache_line *line, uint32_t point) {
    if (line->is_watched) return;
    if (WATCH->is_narrow)
        line->is_watched = line->shared && line->use.written && line->use.accesses >= STEADY_START;
    else
        line->is_watched = line->shared || (!line->is_reused && POINTS[point].kind != POINT_STACK);
}

static uint32_t add_visit(struct visit visit) {
    const struct point *point = &POINTS[visit.visitor.point];
    if (VISIT_COUNT == 1) WATCH->began_at = NOW->clock;
    visit.line->has_visits = true;
    visit.stack = calls_backtrace(code_location(point_address(point), BLOCKS[point->block].function, false));
    visit.counts = arena_extend(REGION_VISIT_COUNTS, CACHE_LINE / visit.step * sizeof *visit.counts);
    return arena_append(REGION_VISITS, &visit, sizeof visit);
}

void visits_count_any(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                      uint32_t point) {
    const struct object *object = address_map_resolve(address);
    unsigned step = size & -size;
    struct visit wanted = {.visitor.all = visitor_at(line, point, direction),
                           .start = round_down(address, CACHE_LINE) + address % step,
                           .object_start = object_address(object),
                           .object_end = object->end,
                           .line = line,
                           .origin = object->origin,
                           .step = step};
    uint64_t key = hash_mix(hash_mix(hash_mix(0, wanted.visitor.all), wanted.start), wanted.object_end);
    key = hash_mix(key, (uint64_t)wanted.origin << 8 | step) | 1ULL << 63;
    uint32_t id = map_get(&visit_ids, key);
    if (!id && spent_bytes() >= ALL_BYTES) {
        line->is_watched = false;
        return;
    }
    if (!id) *map_at(&visit_ids, key) = id = add_visit(wanted);
    VISITS[id].counts[(address - wanted.start) / step]++;
    *recent_visit(address, point, direction, object) = &VISITS[id];
}
