// Reads a file's debug sections into memory, uncompressed, and gives them to libelf as the sections'
// contents. It does not interpret them.
//
// libdw would read every section and inflate it with zlib, which for libc's debug file adds 8% to the start
// of every run. Also, libelf knows zstd only from release 0.189.
#pragma once

#include "memq/symbols/base/reader.h"
#include "memq/symbols/dwarf/section_memory.h"
#include "memq/symbols/elf/elf_file.h"

#define DAMAGED_DWARF "its debug info is damaged"

struct section_options {
    bool with_locations;  // also read the location lists and .debug_frame
    pid_t sharing_pid;    // see section_memory.h
};

// Sections that memq has no use for are hidden from libdw. `memory` must last as long as the sections are
// used. Returns NULL, or the cause of the failure; call section_memory_deinit either way.
const char *sections_load(struct section_memory *memory, const struct elf_file *file,
                          struct section_options options);

// A loaded section by its short name, such as "line" for .debug_line or .zdebug_line. NULL, or empty, when
// the file lacks it.
Elf_Data *sections_data(const struct elf_file *file, const char *name);
struct reader sections_reader(const struct elf_file *file, const char *name);

// Before libdw opens the file. The contents stay the caller's.
bool sections_replace(const struct elf_file *file, const char *name, void *contents, size_t size);
