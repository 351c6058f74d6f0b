#include "memq/tables/code/costs.h"

#include <stdlib.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/windows.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"
#include "memq/tables/code/contexts.h"
#include "memq/tables/names/names.h"

typedef bool cost_visitor(void *context, const struct access_site_cost *cost);

// Counts go to `visit` at once, or with none to `pairs`, as values by pair_key.
struct walk {
    cost_visitor *visit;
    void *context;
    ARRAY(struct keyed) pairs;
};

static bool visit_count(struct walk *walk, uint32_t access_site, uint32_t site_id, uint64_t count) {
    if (!count || !access_site || access_site >= ACCESS_SITE_COUNT) return true;
    if (!walk->visit)
        return ARRAY_PUSH(&walk->pairs, ((struct keyed){pair_key(access_site, site_id), (void *)count}));
    struct access_site_cost cost = {.access_site = &ACCESS_SITES[access_site], .site_id = site_id};
    uint64_t bytes = cost.access_site->kind == ACCESS_KERNEL
                         ? map_get(&PAIRS->kernel_bytes, pair_key(access_site, site_id))
                         : count * cost.access_site->size;
    counts_record(&cost.counts, cost.access_site->mode, count, bytes);
    return walk->visit(walk->context, &cost);
}

static bool walk_resolved(struct walk *walk) {
    for (uint32_t id = 1; id < ACCESS_SITE_COUNT; id++) {
        const struct access_site *access_site = &ACCESS_SITES[id];
        if (access_site->kind >= ACCESS_DYNAMIC || access_site->bb >= BASIC_BLOCK_COUNT) continue;
        uint32_t site_id = PSEUDO_SITE(access_site->kind == ACCESS_STACK ? OBJECT_STACK : OBJECT_GLOBAL);
        if (!visit_count(walk, id, site_id, accesses_counted_executions(access_site->bb))) return false;
    }
    return true;
}

static bool walk_counts(struct walk *walk) {
    const struct pairs *pairs = PAIRS;
    for (const struct pair *pair = pairs->cache; pair < pairs->cache + PAIR_SLOTS; pair++)
        if (!visit_count(walk, pair->access_site, pair->site_id, pair->count)) return false;
    for (uint64_t i = 0; i < map_capacity(&pairs->counts); i++) {
        const struct map_entry *entry = &map_entries(&pairs->counts)[i];
        if (!visit_count(walk, pair_key_access_site(entry->key), pair_key_site(entry->key), entry->value))
            return false;
    }
    for (uint32_t id = 1; id < WINDOW_COUNT && !ACCOUNTING->is_counting_off; id++)
        if (!visit_count(walk, WINDOWS[id].access_site, OBJECTS[WINDOW_LINKS[id].slot].site_id,
                         WINDOWS[id].hits))
            return false;
    return walk_resolved(walk);
}

bool costs_walk(cost_visitor *visit, void *context) {
    return walk_counts(&(struct walk){.visit = visit, .context = context});
}

bool costs_walk_by_site(cost_visitor *visit, void *context) {
    struct walk walk = {.context = context};
    bool goes_on = walk_counts(&walk) && sort_keyed(walk.pairs.items, walk.pairs.count);
    walk.visit = visit;
    for (size_t i = 0; goes_on && i < walk.pairs.count; i++) {
        struct keyed pair = walk.pairs.items[i];
        goes_on =
            visit_count(&walk, pair_key_access_site(pair.key), pair_key_site(pair.key), (uint64_t)pair.value);
    }
    free(walk.pairs.items);
    return goes_on;
}

static uint32_t past_stub(uint32_t id) {
    return FUNCTIONS[id].kind == FUNCTION_STUB && FUNCTIONS[id].target ? FUNCTIONS[id].target : id;
}

uint32_t costs_function_of(const struct basic_block *bb) { return past_stub(past_stub(bb->function)); }

uint32_t costs_place_of(const struct basic_block *bb, unsigned instruction) {
    if (FUNCTIONS[bb->function].kind == FUNCTION_STUB)
        return names.functions.items[costs_function_of(bb)].bare_place;
    return names.instruction_places.items[bb->first_length + instruction];
}

uint32_t costs_caller_of(const struct basic_block *bb, unsigned instruction) {
    return names.instruction_callers.items[bb->first_length + instruction];
}

struct summing {
    struct costs *costs;
    struct key_index segments;
};

static bool add_cost(void *context, const struct access_site_cost *cost) {
    struct summing *summing = context;
    struct costs *costs = summing->costs;
    counts_add(&costs->total, &cost->counts);
    counts_add(&costs->functions.items[costs_function_of(&BASIC_BLOCKS[cost->access_site->bb])].counts,
               &cost->counts);
    if (cost->access_site->kind == ACCESS_STACK) counts_add(&costs->stack_relative, &cost->counts);
    if (cost->access_site->kind != ACCESS_GLOBAL) return true;
    struct segment_cost *segment =
        ARRAY_AT_KEY(&costs->segments, &summing->segments, cost->access_site->object_id);
    if (!segment) return false;
    segment->object_id = cost->access_site->object_id;
    counts_add(&segment->counts, &cost->counts);
    return true;
}

// The tree of contexts tells for which of its program's functions an interpreter's loop was running.
static bool add_interpreted(const struct snapshot *snapshot, struct function_cost *functions) {
    struct context *contexts = contexts_copy(snapshot);
    if (!contexts) return false;
    for (uint32_t id = 1; id < CONTEXT_COUNT; id++)
        if (FUNCTIONS[contexts[id].function].kind == FUNCTION_INTERPRETED)
            functions[contexts[id].function].instructions += contexts[id].instructions;
    free(contexts);
    struct function_cost *loop = &functions[RUN->interpreter.loop];
    for (uint32_t id = 1; id < FUNCTION_COUNT; id++) {
        if (FUNCTIONS[id].kind != FUNCTION_INTERPRETED) continue;
        const struct interpreted_function *source = FUNCTIONS[id].source;
        struct function_cost *function = &functions[id];
        function->calls = source->calls;
        function->instructions =
            min_u64(function->instructions + source->omitted_instructions, loop->instructions);
        loop->instructions -= function->instructions;
    }
    return true;
}

static bool build_costs(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)scan;
    struct costs *costs = data;
    if (!ARRAY_EXTEND(&costs->functions, FUNCTION_COUNT)) return false;
    struct function_cost *functions = costs->functions.items;
    for (uint32_t id = 0; id < FUNCTION_COUNT; id++) functions[id].id = id;
    for (uint32_t id = 1; id < EDGE_COUNT; id++) {
        struct function_cost *callee = &functions[EDGES[id].callee - FUNCTIONS];
        callee->calls += edge_calls(&EDGES[id]);
        callee->leaf_instructions += EDGES[id].recent.leaf_instructions;
    }
    for (uint32_t id = 1; id < BASIC_BLOCK_COUNT; id++)
        functions[costs_function_of(&BASIC_BLOCKS[id])].instructions +=
            EXECUTIONS[id] * BASIC_BLOCKS[id].instruction_count;
    if (RUN->interpreter.has_run && !add_interpreted(snapshot, functions)) return false;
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

const struct costs *costs_get(const struct snapshot *snapshot) {
    return derived_get(&derived_costs, snapshot, NULL);
}

static const struct counts *settled_counts(uint32_t thread, bool stack_relative) {
    return stack_relative ? &THREADS[thread].stack_counts : &THREADS[thread].counts;
}

// The running thread has whatever has not been charged to another.
bool costs_of_thread(const struct snapshot *snapshot, uint32_t id, bool stack_relative,
                     struct counts *counts) {
    *counts = *settled_counts(id, stack_relative);
    if (id != NOW->thread) return true;
    const struct costs *costs = costs_get(snapshot);
    if (!costs) return false;
    *counts = stack_relative ? costs->stack_relative : costs->total;
    for (uint32_t other = 1; other < THREAD_COUNT; other++)
        if (other != id) counts_subtract(counts, settled_counts(other, stack_relative));
    return true;
}
