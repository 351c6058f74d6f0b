// The functions and variables that a binary's symbol tables define, MiniDebugInfo included. Names stay
// mangled.
//
// libdwfl reads either .symtab or .dynsym, and does not say which symbols are old versions.
#pragma once

#include "memq/common/array.h"
#include "memq/symbols/elf/elf_file.h"

// From the most public to the least.
enum symbol_visibility { SYMBOL_EXPORTED, SYMBOL_OLD_VERSION, SYMBOL_LOCAL, SYMBOL_LABEL };

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name;  // lives as long as the ELF file
    uint32_t length;   // of the name without its @version
    uint32_t file;     // tells apart the statics of different source files; 0 for the rest
    enum symbol_visibility visibility;
    bool is_weak;
};

struct symbol_table {
    ARRAY(struct symbol) code;  // sorted by address, and aliases from the most public to the least
    ARRAY(struct symbol) data;
    ARRAY(struct symbol) tls;  // their addresses are offsets in a thread's block
    bool is_data_sorted;
    struct Dwfl *session;  // holds the names from MiniDebugInfo
};

// Reads the symbols of `binary` and of `debug`, which may be closed. False when memory runs out.
bool symbol_table_init(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug);
void symbol_table_deinit(struct symbol_table *table);

bool symbol_is_named(const struct symbol *symbol, const char *name);
bool symbol_table_exports_function(const struct symbol_table *table, const char *name);

// Sorts `data`, and drops aliases and variables that lie within another.
void symbol_table_sort_data(struct symbol_table *table);

// The most public name of the variable that holds `address`, or NULL.
const struct symbol *symbol_table_data_at(struct symbol_table *table, uint64_t address);
