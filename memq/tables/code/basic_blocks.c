// `basic_blocks`: stretches of code with one way in and one way out.
//
//     SELECT function, address, executions FROM basic_blocks ORDER BY instructions DESC LIMIT 10;
//
// The tool's blocks overlap where a jump enters one, so each is cut wherever another begins or ends. Where
// only Valgrind ended one, the pieces are joined again.
#include "memq/tables/base/columns.h"
#include "memq/tables/code/costs.h"

struct piece {
    uint32_t function_id, place_id;
    uint64_t address;
    uint64_t executions, instructions;
    struct piece *before;  // the piece that runs on into this one
};

struct basic_blocks {
    ARRAY(struct piece) rows;
};

// Another module may have been loaded at the same address, so the function is part of the key.
static uint64_t key_of(const struct basic_block *bb, uint64_t address) {
    return (uint64_t)bb->function << 32 | (uint32_t)address;
}

static bool has_run(uint32_t id) { return EXECUTIONS[id] && BASIC_BLOCKS[id].instruction_count; }

static bool add_borders(struct key_index *borders, const struct basic_block *bb) {
    uint64_t end = bb->address;
    for (unsigned i = 0; i < bb->instruction_count; i++) end += LENGTHS[bb->first_length + i];
    return key_index_position(borders, key_of(bb, bb->address)) != SIZE_MAX &&
           key_index_position(borders, key_of(bb, end)) != SIZE_MAX;
}

static void add_pieces(struct piece *rows, const struct key_index *borders, uint32_t id) {
    const struct basic_block *bb = &BASIC_BLOCKS[id];
    struct piece *piece = rows;
    uint64_t address = bb->address;
    for (unsigned i = 0; i < bb->instruction_count; address += LENGTHS[bb->first_length + i++]) {
        size_t border = key_index_find(borders, key_of(bb, address));
        if (border != SIZE_MAX) {
            piece = &rows[border];
            piece->function_id = costs_function_of(bb);
            piece->place_id = costs_place_of(bb, i);
            piece->address = address;
            piece->executions += EXECUTIONS[id];
        }
        piece->instructions += EXECUTIONS[id];
    }
    if (bb->runs_on) rows[key_index_find(borders, key_of(bb, address))].before = piece;
}

// A piece that ran more often than the one before it is the target of a jump.
static void join_pieces(struct piece *rows, size_t count) {
    for (struct piece *piece = rows; piece < rows + count; piece++)
        if (piece->before && piece->before->executions != piece->executions) piece->before = NULL;
    for (struct piece *piece = rows; piece < rows + count; piece++) {
        if (!piece->before) continue;
        while (piece->before->before) piece->before = piece->before->before;
        piece->before->instructions += piece->instructions;
        piece->executions = 0;
    }
}

static bool build_blocks(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct basic_blocks *blocks = data;
    struct key_index borders = {0};
    bool is_built = true;
    for (uint32_t id = 1; is_built && id < BASIC_BLOCK_COUNT; id++)
        is_built = !has_run(id) || add_borders(&borders, &BASIC_BLOCKS[id]);
    is_built = is_built && ARRAY_EXTEND(&blocks->rows, borders.count);
    for (uint32_t id = 1; is_built && id < BASIC_BLOCK_COUNT; id++)
        if (has_run(id)) add_pieces(blocks->rows.items, &borders, id);
    if (is_built) join_pieces(blocks->rows.items, borders.count);
    key_index_deinit(&borders);
    return is_built;
}

struct derived derived_basic_blocks = DERIVED(struct basic_blocks, build_blocks, free_first_member);
DERIVED_ROWS(list_blocks, derived_basic_blocks, struct basic_blocks, rows)

ROW_TEST(never_ran, struct piece, !row->executions)

const struct picoql_table basic_blocks_table = {
    .name = "_basic_blocks",
    .unavailable = needs_valgrind,
    .array = list_blocks,
    .skip = never_ran,
    .merge = ROWS_SUMMED,
    .columns = PICOQL_COLUMNS(
        PICOQL_INT(struct piece, function_id, "The machine function.", MERGE_KEY, .references = "functions"),
        PICOQL_INT(struct piece, place_id, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_INT(struct piece, address, "Of its first instruction.", MERGE_KEY),
        PICOQL_INT(struct piece, executions, "How often it ran.", MERGE_SUM),
        PICOQL_INT(struct piece, instructions, "Instructions executed in it, in all.", MERGE_SUM)),
};
