// `basic_blocks`: stretches of code with one way in and one way out.
//
//     SELECT function, address, executions FROM basic_blocks ORDER BY instructions DESC LIMIT 10;
//
// The tool's blocks overlap where a jump enters one, so each is cut wherever another begins or ends. Where
// only Valgrind ended one, the pieces are joined again.
#include <stdlib.h>

#include "memq/tables/columns.h"
#include "memq/tables/costs.h"
#include "memq/tables/tables.h"

struct basic_block {
    uint32_t function_id, place_id;
    uint64_t address;
    uint64_t executions, instructions;
    struct basic_block *before;  // the piece that runs on into this one
};

struct basic_blocks {
    ARRAY(struct basic_block) rows;
};

// Another module may have been loaded at the same address, so the function is part of the key.
static uint64_t key_of(const struct block *block, uint64_t address) {
    return (uint64_t)block->function << 32 | (uint32_t)address;
}

static bool has_run(uint32_t id) { return EXECUTIONS[id] && BLOCKS[id].instruction_count; }

static bool add_borders(struct key_index *borders, const struct block *block) {
    uint64_t end = block->address;
    for (unsigned i = 0; i < block->instruction_count; i++) end += LENGTHS[block->first_length + i];
    return key_index_position(borders, key_of(block, block->address)) != SIZE_MAX &&
           key_index_position(borders, key_of(block, end)) != SIZE_MAX;
}

static void add_pieces(struct basic_block *rows, const struct key_index *borders, uint32_t id) {
    const struct block *block = &BLOCKS[id];
    struct basic_block *piece = rows;
    uint64_t address = block->address;
    for (unsigned i = 0; i < block->instruction_count; address += LENGTHS[block->first_length + i++]) {
        size_t border = key_index_find(borders, key_of(block, address));
        if (border != SIZE_MAX) {
            piece = &rows[border];
            piece->function_id = costs_function_of(block);
            piece->place_id = costs_place_of(block, i);
            piece->address = address;
            piece->executions += EXECUTIONS[id];
        }
        piece->instructions += EXECUTIONS[id];
    }
    if (block->runs_on) rows[key_index_find(borders, key_of(block, address))].before = piece;
}

// A piece that ran more often than the one before it is the target of a jump.
static void join_pieces(struct basic_block *rows, size_t count) {
    for (struct basic_block *piece = rows; piece < rows + count; piece++)
        if (piece->before && piece->before->executions != piece->executions) piece->before = NULL;
    for (struct basic_block *piece = rows; piece < rows + count; piece++) {
        if (!piece->before) continue;
        while (piece->before->before) piece->before = piece->before->before;
        piece->before->instructions += piece->instructions;
        piece->executions = 0;
    }
}

static bool build_blocks(void *data, struct picoql_scan *scan) {
    (void)scan;
    struct basic_blocks *blocks = data;
    struct key_index borders = {0};
    bool is_built = true;
    for (uint32_t id = 1; is_built && id < BLOCK_COUNT; id++)
        is_built = !has_run(id) || add_borders(&borders, &BLOCKS[id]);
    is_built = is_built && ARRAY_EXTEND(&blocks->rows, borders.count);
    for (uint32_t id = 1; is_built && id < BLOCK_COUNT; id++)
        if (has_run(id)) add_pieces(blocks->rows.items, &borders, id);
    if (is_built) join_pieces(blocks->rows.items, borders.count);
    key_index_deinit(&borders);
    return is_built;
}

static void release_blocks(void *data) { free(((struct basic_blocks *)data)->rows.items); }

static struct derived derived_blocks = DERIVED(struct basic_blocks, build_blocks, release_blocks);
DERIVED_ROWS(list_blocks, derived_blocks, struct basic_blocks, rows)

static bool never_ran(void *context, const void *row) {
    (void)context;
    return !((const struct basic_block *)row)->executions;
}

const struct picoql_table basic_blocks_table = {
    .name = "_basic_blocks",
    .array = list_blocks,
    .skip = never_ran,
    .columns =
        PICOQL_COLUMNS(PICOQL_INT(struct basic_block, function_id, "The machine function."),
                       PICOQL_INT(struct basic_block, place_id, NULL),
                       PICOQL_INT(struct basic_block, address, "Of its first instruction."),
                       PICOQL_INT(struct basic_block, executions, "How often it ran."),
                       PICOQL_INT(struct basic_block, instructions, "Instructions executed in it, in all.")),
};
