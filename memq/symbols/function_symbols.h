// A binary's functions by their raw symbols, aliases and all.
#ifndef MEMQ_SYMBOLS_FUNCTION_SYMBOLS_H
#define MEMQ_SYMBOLS_FUNCTION_SYMBOLS_H

#include "memq/symbols/binary.h"

struct function_symbol {
    uint64_t address;
    const char *name;  // not terminated
    size_t length;
    bool is_local;
};

// They are numbered from 0, by address. False past the last.
bool binary_function_symbol(const struct binary *binary, size_t index, struct function_symbol *symbol);

// Whether a read-only segment of the file has this text.
bool binary_has_text(const struct binary *binary, const char *text);

#endif
