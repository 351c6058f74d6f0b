// Makes an ELF file out of named sections, since libdw reads DWARF in no other form. The file has no segments
// and no symbols.
#pragma once

#include <libelf.h>

#include "memq/symbols/base/reader.h"

struct elf_contents {
    const char *name;
    struct reader bytes;
};

// `elf` is empty, or NULL. Names and bytes are not copied. Neighbours of one name make one section.
bool elf_build(Elf *elf, const struct elf_contents *sections, size_t count);

// Returns the descriptor of such a file in memory, or -1.
int elf_build_file(const struct elf_contents *sections, size_t count);
