// Finds the files that hold a binary's debug info: with libdwfl on this machine, and then on the servers of
// DEBUGINFOD_URLS. A file is accepted only if its build id or checksum shows that it belongs to the binary.
//
// libdwfl only searches. If it opened the files it would map them, and a file that is rebuilt while the
// program runs would end the server with SIGBUS.
#pragma once

#include "memq/symbols/elf/debug_search.h"
#include "memq/symbols/elf/elf_file.h"

// Opens the separate debug file of `binary`.
bool debug_file_open(struct debug_search *search, const struct elf_file *binary, struct elf_file *found);

// dwz moves the DWARF that several binaries have in common to one supplementary file. These tell whether
// `file` refers to one, and open it.
bool debug_file_has_supplement(const struct elf_file *file);
bool debug_file_open_supplement(struct debug_search *search, const struct elf_file *file,
                                struct elf_file *found);

// Opens NAME.dwp, the package of the split DWARF of the binary at `path`. Its units have ids of their own.
bool debug_file_open_package(struct debug_search *search, const char *path, struct elf_file *found);
