// Finds the files that hold a binary's debug info, where GDB looks for them on this machine. A file is
// accepted only if its build id or checksum shows that it belongs to the binary.
#ifndef MEMQ_SYMBOLS_DEBUG_FILE_H
#define MEMQ_SYMBOLS_DEBUG_FILE_H

#include "memq/symbols/elf_file.h"

// Opens the separate debug file of `binary`, which lies at `path`. `*found_path` is from malloc.
bool debug_file_open(const struct elf_file *binary, const char *path, struct elf_file *found,
                     char **found_path);

// Whether dwz moved some of the DWARF of `file` to a file that several binaries share.
bool debug_file_needs_shared(const struct elf_file *file);
bool debug_file_open_shared(const struct elf_file *file, const char *path, struct elf_file *found);

#endif
