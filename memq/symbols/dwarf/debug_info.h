// A binary's DWARF: which unit describes an address, and each unit's indexes, built on first use. It hides
// split DWARF and dwz from its callers, and knows nothing of variables or types. The functions that return
// bool return false when memory runs out.
#pragma once

#include "memq/symbols/base/pools.h"
#include "memq/symbols/dwarf/dwarf_file.h"
#include "memq/symbols/dwarf/inline_tree.h"
#include "memq/symbols/dwarf/line_table.h"
#include "memq/symbols/dwarf/scopes.h"
#include "memq/symbols/dwarf/split_dwarf.h"

struct unit {
    Dwarf_CU *key;
    Dwarf_Die die;
    Dwarf_Die skeleton;  // has the lines and files: `die` itself, unless that is a split unit
    struct unit *split;  // of a skeleton, once sought: its split unit, or else itself

    bool has_files;
    Dwarf_Files *files;
    size_t file_count;
    const char **paths;

    bool has_code_index;
    struct line_table lines;
    struct inline_tree inlines;

    bool has_scopes;
    struct scopes scopes;
};

// A function as the source has it, however many copies were made of its code.
struct source_function {
    const void *key;
    Dwarf_Die declaration;
    bool has_machine_function;
    uint32_t machine_function;  // a copy that was not inlined

    const char *name;  // NULL until an inlined copy is met
    uint32_t line;     // of its declaration, or 0
    bool is_runtime;
    bool is_declared;  // in a known file
};

struct unit_range {
    uint64_t start;
    uint64_t end;
    size_t order;  // of the unit in the file
    Dwarf_CU *cu;
    struct unit *unit;  // NULL until used
};

// All zero when closed; it then describes no address.
struct debug_info {
    struct dwarf_file own;
    struct dwarf_file supplement;  // what dwz moved to a file that several binaries use
    struct elf_file supplement_file;
    struct split_dwarf split;
    const struct code_map *code;
    struct htab *strings;
    struct htab *units;
    struct htab *functions;
    ARRAY(struct unit_range) ranges;
};

// Reads `file` into `info`, in which only `code` and `strings` are set. Returns NULL, or the cause of the
// failure and leaves `info` closed.
const char *debug_info_open(struct debug_info *info, const struct elf_file *file, const char *binary_path,
                            struct debug_search *search, bool with_locations);
void debug_info_close(struct debug_info *info);

// The unit that has the entries of `cu`, which for a skeleton is its split unit. NULL when memory runs out.
struct unit *debug_info_unit(struct debug_info *info, Dwarf_CU *cu);

// Sets `*unit` to the one for `address`, with its lines and inlines, or to NULL.
bool debug_info_unit_at(struct debug_info *info, uint64_t address, struct unit **unit);

// Sets `*path` to that of one of the unit's files, or to NULL.
bool debug_info_path(struct debug_info *info, struct unit *unit, uint64_t file, const char **path);

// Where a function is declared: NULL and 0 when unknown.
bool debug_info_declaration(struct debug_info *info, Dwarf_Die *function, const char **path, uint32_t *line);

// These return NULL when memory runs out.
struct source_function *debug_info_function(struct debug_info *info, struct instance *instance);
const char *debug_info_qualified_name(struct debug_info *info, Dwarf_Die *declaration);
