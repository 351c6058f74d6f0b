// What the `intensity` view needs beyond `functions`: how many of a function's instructions accessed memory.
//
//     SELECT function, nonlocal_ratio FROM intensity WHERE offload_rank <= 10;
#include <stdlib.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/code/code.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"

// Of an access site's accesses, or of the instructions that made some.
struct usage {
    uint64_t memory, nonlocal;
};

struct intensity {
    uint32_t function_id;
    uint64_t counted_instructions;  // run while MEMQ_COUNTING was on, as the accesses were
    uint64_t stack_bytes;
    struct usage instructions;
};

struct intensities {
    ARRAY(struct intensity) functions;  // by id
    struct usage *access_sites;         // while building
};

static bool add_cost(void *context, const struct access_site_cost *cost) {
    struct intensities *all = context;
    struct usage *usage = &all->access_sites[cost->access_site - ACCESS_SITES];
    uint64_t accesses = max_u64(cost->counts.accesses[READ], cost->counts.accesses[WRITE]);
    usage->memory += accesses;
    if (kind_of_site(cost->site_id) == OBJECT_STACK)
        all->functions.items[costs_function_of(&BASIC_BLOCKS[cost->access_site->bb])].stack_bytes +=
            cost->counts.bytes[READ] + cost->counts.bytes[WRITE];
    else
        usage->nonlocal += accesses;
    return true;
}

// An instruction with several access sites counts as its busiest, and a system call once for all its buffers.
static void add_bb(struct intensities *all, uint32_t id) {
    const struct basic_block *bb = &BASIC_BLOCKS[id];
    struct intensity *function = &all->functions.items[costs_function_of(bb)];
    uint64_t executions = accesses_counted_executions(id);
    function->counted_instructions += executions * bb->instruction_count;
    uint32_t access_site = bb->first_access_site, end = access_site + bb->access_site_count;
    while (access_site < end) {
        struct usage most = {0};
        unsigned instruction = ACCESS_SITES[access_site].instruction;
        for (; access_site < end && ACCESS_SITES[access_site].instruction == instruction; access_site++) {
            most.memory = max_u64(most.memory, all->access_sites[access_site].memory);
            most.nonlocal = max_u64(most.nonlocal, all->access_sites[access_site].nonlocal);
        }
        function->instructions.memory += min_u64(most.memory, executions);
        function->instructions.nonlocal += min_u64(most.nonlocal, executions);
    }
}

static bool build_intensities(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct intensities *all = data;
    if (!ARRAY_EXTEND(&all->functions, FUNCTION_COUNT)) return false;
    for (uint32_t id = 0; id < FUNCTION_COUNT; id++) all->functions.items[id].function_id = id;
    all->access_sites = calloc(ACCESS_SITE_COUNT, sizeof *all->access_sites);
    bool is_built = all->access_sites && costs_walk(add_cost, all);
    for (uint32_t id = 1; is_built && id < BASIC_BLOCK_COUNT; id++) add_bb(all, id);
    free(all->access_sites);
    return is_built;
}

static struct derived derived_intensities = DERIVED(struct intensities, build_intensities, free_first_member);
DERIVED_ROWS(list_intensities, derived_intensities, struct intensities, functions)

ROW_TEST(counted_nothing, struct intensity, !row->counted_instructions)

const struct picoql_table intensity_table = {
    .name = "_intensity",
    .unavailable = needs_valgrind,
    .array = list_intensities,
    .skip = counted_nothing,
    .typical_rows = 2000,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct intensity, function_id, "The machine function.", .unique = true,
                   .pushdown = PICOQL_SORTED, MERGE_KEY, .references = "functions"),
        PICOQL_INT(struct intensity, counted_instructions, NULL, MERGE_SUM),
        PICOQL_INT(struct intensity, stack_bytes, NULL, MERGE_SUM),
        PICOQL_INT_AS("memory_instructions", struct intensity, instructions.memory, NULL, MERGE_SUM),
        PICOQL_INT_AS("nonlocal_instructions", struct intensity, instructions.nonlocal, NULL, MERGE_SUM)),
};
