// Finds the files that hold a binary's debug info: with libdwfl on this machine, and then on the servers of
// DEBUGINFOD_URLS. A file is accepted only if its build id or checksum shows that it belongs to the binary.
//
// libdwfl only finds the files. It would map them, so that a file that is rebuilt while the program runs
// would end the server with SIGBUS.
#ifndef MEMQ_SYMBOLS_ELF_DEBUG_FILE_H
#define MEMQ_SYMBOLS_ELF_DEBUG_FILE_H

#include "memq/symbols/elf/debug_search.h"
#include "memq/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

// Opens the separate debug file of `binary`.
bool debug_file_open(struct debug_search *search, const struct elf_file *binary, struct elf_file *found);

// Whether dwz moved some of the DWARF of a file to another, which several binaries share.
bool debug_file_needs_shared(const struct elf_file *file);
bool debug_file_open_shared(struct debug_search *search, const struct elf_file *file, Dwarf *dwarf,
                            struct elf_file *found);

// Opens NAME.dwp, the package of the split DWARF of the binary at `path`. Its units have ids of their own.
bool debug_file_open_package(struct debug_search *search, const char *path, struct elf_file *found);

#endif
