// A file's DWARF, read into memory and opened with libdw.
//
// libdw would read every debug section, and inflate them with zlib. For libc's debug file, which every run
// reads, that takes over 1.5 times as long. So the sections that are not needed are hidden from libdw, and
// the others are inflated with libdeflate.
#ifndef MEMQ_SYMBOLS_DWARF_DWARF_FILE_H
#define MEMQ_SYMBOLS_DWARF_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "memq/common/array.h"
#include "memq/symbols/base/reader.h"
#include "memq/symbols/dwarf/section_memory.h"
#include "memq/symbols/elf/elf_file.h"

#define DAMAGED_DWARF "its debug info is damaged"

// All zero when closed.
struct dwarf_file {
    Dwarf *dwarf;
    struct reader line_programs;  // .debug_line
    struct reader addresses;      // .debug_addr
    struct reader ranges;         // .debug_ranges
    struct section_memory contents;
};

// `file` must stay open, though it may be released. Returns NULL, or the cause of the failure. Close `dwarf`
// either way. For `sharer`, see section_memory.h.
const char *dwarf_file_open(struct dwarf_file *dwarf, const struct elf_file *file, bool with_locations,
                            pid_t sharer);
void dwarf_file_close(struct dwarf_file *dwarf);

// What libelf holds of a section, such as "line" for .debug_line or .zdebug_line, uncompressed. It is empty
// when the section is absent.
struct reader dwarf_section(const struct elf_file *file, const char *name);
struct reader dwarf_section_contents(const struct elf_section *section);

#endif
