// Makes an ELF file out of named sections, since libdw reads DWARF in no other form. The file has no segments
// and no symbols.
#pragma once

#include <libelf.h>

#include "memq/symbols/base/reader.h"

struct elf_contents {
    const char *name;
    struct reader bytes;
};

// Returns the descriptor of such a file in memory, or -1. Neighbours of one name make one section.
int elf_build_file(const struct elf_contents *sections, size_t count);

// The same, open and without a copy of the bytes, or NULL. The names must differ.
Elf *elf_build_in_place(const struct elf_contents *sections, size_t count);

// Gives an empty section of a file these contents, which stay the caller's.
bool elf_set_contents(Elf_Scn *section, const void *contents, size_t size);
