// One unit's map from addresses to source lines.
//
// libdw sorts the rows of all sequences into one table. That mixes live code with the functions that the
// linker discarded, whose rows start at address 0 and can run into it. So the rows are decoded here.
#pragma once

#include "memq/symbols/base/reader.h"
#include "memq/symbols/elf/code_map.h"

struct line_row {
    uint64_t address;
    uint32_t file;  // an index into the unit's files
    uint32_t line;
};

struct line_sequence {
    uint64_t start;
    uint64_t end;
    size_t first_row;
    size_t row_count;
};

struct line_table {
    ARRAY(struct line_row) rows;
    ARRAY(struct line_sequence) sequences;
};

// Decodes the line program at the start of `program`, as far as it is sound. False when memory runs out.
bool line_table_init(struct line_table *table, struct reader program, const struct code_map *code);
void line_table_deinit(struct line_table *table);

const struct line_row *line_table_row_at(const struct line_table *table, uint64_t address);
