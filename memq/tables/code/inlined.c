// What the pages need to know of inlining: `inlined_work`, and where each inlined function is declared.
//
//     SELECT file, line, sum(writes) FROM inlined_work GROUP BY 1, 2;
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/names/names.h"

struct work {
    uint32_t function_id, place_id;
    uint32_t site_id;  // 0 in the row of instructions
    uint64_t instructions;
    struct counts counts;
};

struct works {
    ARRAY(struct work) rows;
    struct key_index lines, index;  // while building
};

static struct work *work_at(struct works *works, const struct basic_block *bb, uint32_t place,
                            uint32_t site_id) {
    uint32_t function = costs_function_of(bb);
    uint64_t line = key_index_position(&works->lines, (uint64_t)function << 32 | place);
    struct work *work =
        line == SIZE_MAX ? NULL : ARRAY_AT_KEY(&works->rows, &works->index, (line + 1) << 32 | site_id);
    if (work) work->function_id = function, work->place_id = place, work->site_id = site_id;
    return work;
}

static bool add_instructions(struct works *works, uint32_t id) {
    const struct basic_block *bb = &BASIC_BLOCKS[id];
    for (unsigned i = 0; EXECUTIONS[id] && i < bb->instruction_count; i++) {
        uint32_t place = costs_caller_of(bb, i);
        struct work *work = place ? work_at(works, bb, place, 0) : NULL;
        if (place && !work) return false;
        if (work) work->instructions += EXECUTIONS[id];
    }
    return true;
}

static bool add_accesses(void *context, const struct access_site_cost *cost) {
    const struct basic_block *bb = &BASIC_BLOCKS[cost->access_site->bb];
    uint32_t place = costs_caller_of(bb, cost->access_site->instruction);
    struct work *work = place ? work_at(context, bb, place, cost->site_id) : NULL;
    if (work) counts_add(&work->counts, &cost->counts);
    return work || !place;
}

static bool build_works(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct works *works = data;
    bool is_built = true;
    for (uint32_t id = 1; is_built && id < BASIC_BLOCK_COUNT; id++) is_built = add_instructions(works, id);
    is_built = is_built && (!works->rows.count || costs_walk(add_accesses, works));
    key_index_deinit(&works->lines);
    key_index_deinit(&works->index);
    return is_built;
}

static struct derived derived_works = DERIVED(struct works, build_works, free_first_member);
DERIVED_ROWS(list_works, derived_works, struct works, rows)

COLUMN(work_kind, struct work,
       row->site_id ? picoql_text(object_kind_name(kind_of_site(row->site_id))) : picoql_null())
COLUMN(work_site, struct work, integer_if(row->site_id &&is_real_site(row->site_id), row->site_id))

const struct picoql_table inlined_work_table = {
    .name = "_inlined_work",
    .unavailable = needs_valgrind,
    .array = list_works,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct work, function_id, "The machine function.", MERGE_KEY, .references = "functions"),
        PICOQL_INT(struct work, place_id, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_COMPUTED("object_kind", PICOQL_TEXT, work_kind,
                        "As in `accesses`; NULL in the row that has the line's instructions.", MERGE_KEY),
        PICOQL_COMPUTED("site_id", PICOQL_INTEGER, work_site, "The site of the objects, if they have one.",
                        MERGE_KEY, .references = "_sites"),
        PICOQL_INT(struct work, instructions, "Instructions executed.", MERGE_SUM),
        COUNTS_COLUMNS(struct work)),
};

ROWS(declarations, names.inlined_functions.items, names.inlined_functions.count)

const struct picoql_table inlined_functions_table = {
    .name = "_inlined_functions",
    .unavailable = needs_valgrind,
    .array = list_declarations,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(PICOQL_STRING_AS("name", struct place, function, NULL, MERGE_KEY),
                              PICOQL_STRING(struct place, file, NULL, MERGE_KEY),
                              PICOQL_INT(struct place, line, NULL, MERGE_KEY)),
};
