// A .dwp file, which packs the .dwo files of a binary. Section 7.3.5 of DWARF 5 specifies it.
#ifndef MEMQ_SYMBOLS_DWARF_DWARF_PACKAGE_H
#define MEMQ_SYMBOLS_DWARF_DWARF_PACKAGE_H

#include "memq/symbols/elf/elf_file.h"

// Reads the whole package and releases its file. If the file was overwritten meanwhile, closes it.
void dwarf_package_read(struct elf_file *package);

// Returns the descriptor of a .dwo file in memory that holds the unit with this id, or -1.
int dwarf_package_extract(const struct elf_file *package, uint64_t id);

#endif
