#include "memq/tables/costs.h"

#include <stdlib.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/windows.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/run/threads.h"
#include "memq/tables/names.h"

typedef bool cost_visitor(void *context, const struct point_cost *cost);

static bool visit_count(cost_visitor *visit, void *context, uint32_t point, uint32_t origin, uint64_t count) {
    if (!count || !point || point >= POINT_COUNT) return true;
    struct point_cost cost = {.point = &POINTS[point], .origin = origin};
    uint64_t bytes = cost.point->kind == POINT_KERNEL ? map_get(&PAIRS->kernel_bytes, pair_key(point, origin))
                                                      : count * cost.point->size;
    counts_record(&cost.counts, cost.point->mode, count, bytes);
    return visit(context, &cost);
}

static bool walk_resolved(cost_visitor *visit, void *context) {
    for (uint32_t id = 1; id < POINT_COUNT; id++) {
        const struct point *point = &POINTS[id];
        if (point->kind >= POINT_DYNAMIC || point->block >= BLOCK_COUNT) continue;
        uint32_t origin = ORIGIN_OF_KIND(point->kind == POINT_STACK ? OBJECT_STACK : OBJECT_GLOBAL);
        if (!visit_count(visit, context, id, origin, accesses_counted_executions(point->block))) return false;
    }
    return true;
}

bool costs_walk(cost_visitor *visit, void *context) {
    const struct pairs *pairs = PAIRS;
    for (const struct pair *pair = pairs->cache; pair < pairs->cache + PAIR_CACHE_SIZE; pair++)
        if (!visit_count(visit, context, pair->point, pair->origin, pair->count)) return false;
    for (uint64_t i = 0; i < map_capacity(&pairs->counts); i++) {
        const struct map_entry *entry = &map_entries(&pairs->counts)[i];
        if (!visit_count(visit, context, pair_key_point(entry->key), pair_key_origin(entry->key),
                         entry->value))
            return false;
    }
    for (uint32_t id = 1; id < WINDOW_COUNT; id++)
        if (!visit_count(visit, context, WINDOWS[id].point, OBJECTS[WINDOW_LINKS[id].slot].origin,
                         WINDOWS[id].hits))
            return false;
    return walk_resolved(visit, context);
}

static uint32_t past_stub(uint32_t id) {
    return FUNCTIONS[id].kind == FUNCTION_STUB && FUNCTIONS[id].target ? FUNCTIONS[id].target : id;
}

uint32_t costs_function_of(const struct block *block) { return past_stub(past_stub(block->function)); }

uint32_t costs_place_of(const struct block *block, unsigned instruction) {
    if (FUNCTIONS[block->function].kind == FUNCTION_STUB)
        return names.functions.items[costs_function_of(block)].bare_place;
    return names.instruction_places.items[block->first_length + instruction];
}

uint32_t costs_caller_of(const struct block *block, unsigned instruction) {
    return names.instruction_callers.items[block->first_length + instruction];
}

struct summing {
    struct costs *costs;
    struct key_index segments;
};

static bool add_cost(void *context, const struct point_cost *cost) {
    struct summing *summing = context;
    struct costs *costs = summing->costs;
    counts_add(&costs->total, &cost->counts);
    counts_add(&costs->functions.items[costs_function_of(&BLOCKS[cost->point->block])].counts, &cost->counts);
    if (cost->point->kind == POINT_STACK) counts_add(&costs->stack_relative, &cost->counts);
    if (cost->point->kind != POINT_GLOBAL) return true;
    struct segment_cost *segment = ARRAY_AT_KEY(&costs->segments, &summing->segments, cost->point->object_id);
    if (!segment) return false;
    segment->object_id = cost->point->object_id;
    counts_add(&segment->counts, &cost->counts);
    return true;
}

static bool build_costs(void *data, struct picoql_scan *scan) {
    (void)scan;
    struct costs *costs = data;
    if (!ARRAY_EXTEND(&costs->functions, FUNCTION_COUNT)) return false;
    struct function_cost *functions = costs->functions.items;
    for (uint32_t id = 0; id < FUNCTION_COUNT; id++) functions[id].id = id;
    for (uint32_t id = 1; id < EDGE_COUNT; id++)
        functions[EDGES[id].callee - FUNCTIONS].calls += EDGES[id].calls;
    for (uint32_t id = 1; id < BLOCK_COUNT; id++)
        functions[costs_function_of(&BLOCKS[id])].instructions +=
            EXECUTIONS[id] * BLOCKS[id].instruction_count;
    struct summing summing = {.costs = costs};
    bool is_summed = costs_walk(add_cost, &summing);
    key_index_deinit(&summing.segments);
    return is_summed;
}

static void release_costs(void *data) {
    struct costs *costs = data;
    free(costs->functions.items);
    free(costs->segments.items);
}

static struct derived derived_costs = DERIVED(struct costs, build_costs, release_costs);

const struct costs *costs_get(struct picoql_scan *scan) { return derived_get(&derived_costs, scan); }

static const struct counts *settled_counts(uint32_t thread, bool stack_relative) {
    return stack_relative ? &THREADS[thread].stack_counts : &THREADS[thread].counts;
}

// The running thread has whatever has not been settled on another.
bool costs_of_thread(uint32_t id, bool stack_relative, struct counts *counts) {
    *counts = *settled_counts(id, stack_relative);
    if (id != NOW->thread) return true;
    const struct costs *costs = costs_get(NULL);
    if (!costs) return false;
    *counts = stack_relative ? costs->stack_relative : costs->total;
    for (uint32_t other = 1; other < THREAD_COUNT; other++)
        if (other != id) counts_subtract(counts, settled_counts(other, stack_relative));
    return true;
}
