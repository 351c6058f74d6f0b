// The DWARF that -gsplit-dwarf leaves out of a binary. The binary has a skeleton unit with the addresses and
// lines; the entries are in a split unit, in a .dwo file or in a .dwp package of them.
#pragma once

#include "memq/common/array.h"
#include "memq/symbols/dwarf/dwarf_file.h"
#include "memq/symbols/elf/debug_search.h"

struct split_dwarf {
    struct debug_search *search;
    const char *binary_path;
    const struct dwarf_file *skeletons;

    bool has_sought_package;
    struct elf_file package;
    struct section_memory package_contents;
    ARRAY(struct proxy *) proxies;
    const Dwarf *last_copied;
    const char *missing;  // the name of a .dwo file that was not found, or NULL
};

// The name of its .dwo file, or NULL for a unit that is no skeleton.
const char *split_dwarf_name(Dwarf_Die *unit);

// Call it once for each skeleton.
bool split_dwarf_find(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit);

void split_dwarf_close(struct split_dwarf *split);
