// The line program is specified in section 6.2 of DWARF 5.
#include "memq/symbols/dwarf/line_table.h"

#include <dwarf.h>
#include <stdlib.h>

struct header {
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    const uint8_t *operand_counts;  // of opcodes 1 and up
};

enum step { STEP_NOTHING, STEP_ROW, STEP_END_SEQUENCE };

// Narrows `program` to its instructions.
static bool read_header(struct reader *program, struct header *header) {
    uint64_t length = reader_unsigned(program, 4);
    size_t offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    if (offset_size == 8) length = reader_unsigned(program, 8);
    *program = reader_take(program, length);
    unsigned version = reader_unsigned(program, 2);
    if (version >= 5) reader_take(program, 2);  // sizes of an address and a segment selector

    struct reader fields = reader_take(program, reader_unsigned(program, offset_size));
    header->instruction_size = reader_byte(&fields);
    reader_take(&fields, version >= 4 ? 2 : 1);  // operations per instruction, and default_is_stmt
    header->line_base = (int8_t)reader_byte(&fields);
    header->line_range = reader_byte(&fields);
    header->opcode_base = reader_byte(&fields);
    header->operand_counts = reader_take(&fields, header->opcode_base - 1).at;
    return !fields.failed && version >= 2 && version <= 5 && header->line_range > 0;
}

static enum step run_extended(struct reader *program, struct line_row *row) {
    struct reader operation = reader_take(program, reader_uleb128(program));
    uint8_t opcode = reader_byte(&operation);
    if (opcode == DW_LNE_set_address) row->address = reader_unsigned(&operation, sizeof row->address);
    return opcode == DW_LNE_end_sequence ? STEP_END_SEQUENCE : STEP_NOTHING;
}

static uint64_t special_advance(const struct header *header, uint8_t opcode) {
    return (opcode - header->opcode_base) / header->line_range * header->instruction_size;
}

static enum step run_instruction(struct reader *program, const struct header *header, struct line_row *row) {
    uint8_t opcode = reader_byte(program);
    if (opcode >= header->opcode_base) {
        row->address += special_advance(header, opcode);
        row->line += header->line_base + (opcode - header->opcode_base) % header->line_range;
        return STEP_ROW;
    }
    switch (opcode) {
    case 0: return run_extended(program, row);
    case DW_LNS_copy: return STEP_ROW;
    case DW_LNS_advance_pc: row->address += reader_uleb128(program) * header->instruction_size; break;
    case DW_LNS_advance_line: row->line += reader_leb128(program, true); break;
    case DW_LNS_set_file: row->file = reader_uleb128(program); break;
    case DW_LNS_const_add_pc: row->address += special_advance(header, UINT8_MAX); break;
    case DW_LNS_fixed_advance_pc: row->address += reader_unsigned(program, 2); break;
    default:
        for (int i = 0; i < header->operand_counts[opcode - 1]; i++) reader_uleb128(program);
    }
    return STEP_NOTHING;
}

// Of several rows at one address, the last describes the instruction.
static bool add_row(struct line_table *table, size_t first_row, const struct line_row *row) {
    if (table->rows.count > first_row && table->rows.items[table->rows.count - 1].address == row->address)
        table->rows.count--;
    return ARRAY_PUSH(&table->rows, *row);
}

static bool end_sequence(struct line_table *table, size_t first_row, uint64_t end,
                         const struct code_map *code) {
    if (table->rows.count == first_row) return true;
    struct line_sequence sequence = {table->rows.items[first_row].address, end, first_row,
                                     table->rows.count - first_row};
    if (sequence.start < end && code_map_range_at(code, sequence.start))
        return ARRAY_PUSH(&table->sequences, sequence);
    table->rows.count = first_row;
    return true;
}

bool line_table_init(struct line_table *table, struct reader program, const struct code_map *code) {
    static const struct line_row initial = {.file = 1, .line = 1};
    *table = (struct line_table){0};
    struct header header;
    if (!read_header(&program, &header)) return true;

    struct line_row row = initial;
    size_t first_row = 0;
    while (reader_has_more(&program)) {
        enum step step = run_instruction(&program, &header, &row);
        if (step == STEP_ROW && !add_row(table, first_row, &row)) return false;
        if (step != STEP_END_SEQUENCE) continue;
        if (!end_sequence(table, first_row, row.address, code)) return false;
        row = initial;
        first_row = table->rows.count;
    }
    ARRAY_SORT(&table->sequences, compare_addresses);
    return true;
}

void line_table_deinit(struct line_table *table) {
    free(table->rows.items);
    free(table->sequences.items);
    *table = (struct line_table){0};
}

const struct line_row *line_table_row_at(const struct line_table *table, uint64_t address) {
    const struct line_sequence *sequence = ARRAY_FLOOR(&table->sequences, address);
    if (!sequence || address >= sequence->end) return NULL;
    return array_floor(table->rows.items + sequence->first_row, sequence->row_count, sizeof(struct line_row),
                       address);
}
