// `lines` and `accesses`: what each source line did, in all and to the objects of each site.
//
//     SELECT file, line, sum(reads) FROM accesses WHERE site_id = 7 GROUP BY 1, 2;
#include <stdlib.h>

#include "memq/recording/run/run.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"
#include "memq/tables/names/names.h"

struct line {
    uint32_t function_id, place_id;
    uint64_t instructions;
    struct counts counts;
};

struct lines {
    ARRAY(struct line) rows;
    ARRAY(uint32_t) of_instruction;  // as LENGTHS
};

static uint32_t line_of(const struct lines *lines, const struct access_site *access_site) {
    return lines->of_instruction.items[BASIC_BLOCKS[access_site->bb].first_length + access_site->instruction];
}

static bool add_bb(struct lines *lines, struct key_index *index, uint32_t id) {
    const struct basic_block *bb = &BASIC_BLOCKS[id];
    uint32_t function = costs_function_of(bb);
    struct line *line = NULL;
    for (unsigned i = 0; i < basic_block_length_count(bb); i++) {
        uint32_t place = costs_place_of(bb, i);
        if (!line || line->place_id != place)
            line = ARRAY_AT_KEY(&lines->rows, index, (uint64_t)function << 32 | place);
        if (!line) return false;
        line->function_id = function;
        line->place_id = place;
        if (bb->instruction_count) line->instructions += EXECUTIONS[id];
        lines->of_instruction.items[bb->first_length + i] = line - lines->rows.items;
    }
    return true;
}

static bool add_to_line(void *context, const struct access_site_cost *cost) {
    struct lines *lines = context;
    counts_add(&lines->rows.items[line_of(lines, cost->access_site)].counts, &cost->counts);
    return true;
}

static bool build_lines(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct lines *lines = data;
    struct key_index index = {0};
    bool is_built = ARRAY_EXTEND(&lines->of_instruction, ARENA->used[REGION_LENGTHS]);
    for (uint32_t id = 1; is_built && id < BASIC_BLOCK_COUNT; id++) is_built = add_bb(lines, &index, id);
    key_index_deinit(&index);
    return is_built && costs_walk(add_to_line, lines);
}

static void release_lines(void *data) {
    struct lines *lines = data;
    free(lines->rows.items);
    free(lines->of_instruction.items);
}

static struct derived derived_lines = DERIVED(struct lines, build_lines, release_lines);
DERIVED_ROWS(list_lines, derived_lines, struct lines, rows)

ROW_TEST(never_ran, struct line,
         !row->instructions && !row->counts.accesses[READ] && !row->counts.accesses[WRITE])

const struct picoql_table lines_table = {
    .name = "_lines",
    .unavailable = needs_valgrind,
    .array = list_lines,
    .skip = never_ran,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct line, function_id, "The machine function.", MERGE_KEY, .references = "functions"),
        PICOQL_INT(struct line, place_id, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_INT(struct line, instructions, "Instructions executed.", MERGE_SUM),
        COUNTS_COLUMNS(struct line)),
};

struct access {
    uint32_t function_id, place_id;
    uint32_t site_id;
    struct counts counts;
};

struct accesses {
    ARRAY(struct access) rows;
    size_t *latest;  // while building: by line and then by function, the position of its latest row plus one
    const struct lines *lines;
};

// Thousands of an interpreter's lines touch each of its program's sites, which would be most of a profile.
static bool is_by_function(uint32_t function) {
    return RUN->interpreter.module && FUNCTIONS[function].module == RUN->interpreter.module;
}

static bool add_to_access(void *context, const struct access_site_cost *cost) {
    struct accesses *accesses = context;
    uint32_t line = line_of(accesses->lines, cost->access_site);
    const struct line *source = &accesses->lines->rows.items[line];
    struct access row = {
        .function_id = source->function_id, .place_id = source->place_id, .site_id = cost->site_id};
    size_t *latest = &accesses->latest[line];
    if (is_by_function(row.function_id)) {
        row.place_id = names.functions.items[row.function_id].bare_place;
        latest = &accesses->latest[accesses->lines->rows.count + row.function_id];
    }
    if (!*latest || accesses->rows.items[*latest - 1].site_id != row.site_id) {
        if (!ARRAY_PUSH(&accesses->rows, row)) return false;
        *latest = accesses->rows.count;
    }
    struct access *access = &accesses->rows.items[*latest - 1];
    counts_add(&access->counts, &cost->counts);
    return true;
}

static bool build_accesses(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct accesses *accesses = data;
    accesses->lines = derived_get(&derived_lines, snapshot, scan);
    accesses->latest = accesses->lines
                           ? calloc(accesses->lines->rows.count + FUNCTION_COUNT, sizeof *accesses->latest)
                           : NULL;
    bool is_built = accesses->latest && costs_walk_by_site(add_to_access, accesses);
    free(accesses->latest);
    return is_built;
}

struct derived derived_accesses = DERIVED(struct accesses, build_accesses, free_first_member);
DERIVED_ROWS(list_accesses, derived_accesses, struct accesses, rows)

COLUMN(access_kind, struct access, picoql_text(object_kind_name(kind_of_site(row->site_id))))
COLUMN(access_site, struct access, integer_if(is_real_site(row->site_id), row->site_id))

const struct picoql_table accesses_table = {
    .name = "_accesses",
    .unavailable = needs_valgrind,
    .array = list_accesses,
    .typical_rows = 50000,
    .merge = ROWS_SUMMED,
    .columns =
        PICOQL_COLUMNS(PICOQL_INT(struct access, function_id, "The machine function that made the accesses.",
                                  MERGE_KEY, .references = "functions"),
                       PICOQL_INT(struct access, place_id, NULL, MERGE_KEY, .references = "_places"),
                       PICOQL_COMPUTED("object_kind", PICOQL_TEXT, access_kind,
                                       "pool, heap, stack, global, mmap or other.", MERGE_KEY),
                       PICOQL_COMPUTED("site_id", PICOQL_INTEGER, access_site,
                                       "The site of the objects; NULL for stack, global and other.",
                                       MERGE_KEY, .references = "_sites"),
                       COUNTS_COLUMNS(struct access)),
};
