// A .dwp file, which packs the .dwo files of a binary. Section 7.3.5 of DWARF 5 specifies it.
// libdw reads these only from release 0.191.
#pragma once

#include "memq/symbols/elf/elf_file.h"

// Returns the descriptor of a .dwo file in memory that holds the unit with this id, or -1. The sections of
// `package` must be loaded.
int dwarf_package_extract(const struct elf_file *package, uint64_t id);
