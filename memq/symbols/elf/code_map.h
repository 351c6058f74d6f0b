// Divides a binary's code among its functions, by symbols first, then by .eh_frame, and then by the gaps
// that those leave. It reads no DWARF.
#pragma once

#include "memq/symbols/elf/ranges.h"
#include "memq/symbols/elf/symbol_table.h"

struct code_function {
    uint64_t entry;
    const struct symbol *symbol;  // the first and most public of its aliases, or NULL
};

struct code_map {
    ARRAY(struct binary_range) ranges;
    ARRAY(struct code_function) functions;
};

// The segments stand in for the sections of a file that has none. False when memory runs out.
bool code_map_init(struct code_map *map, const struct elf_file *file, const struct symbol_table *symbols,
                   const struct binary_segment *segments, size_t segment_count);
void code_map_deinit(struct code_map *map);

const struct binary_range *code_map_range_at(const struct code_map *map, uint64_t address);
