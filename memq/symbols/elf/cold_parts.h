// Pairs each foo.cold, the rarely run code that the compiler split off, with its foo.
#pragma once

#include "memq/symbols/elf/symbol_table.h"

struct cold_part {
    const struct symbol *symbol;
    uint32_t stem_length;
    const struct symbol *owner;  // NULL when it has no symbol
};

struct cold_parts {
    ARRAY(struct cold_part) list;
};

// False when memory runs out; free the items either way.
bool cold_parts_find(const struct symbol_table *symbols, struct cold_parts *parts);

bool symbol_is_cold_part(const struct symbol *symbol);
