// One file's DWARF, opened with libdw on a copy in memory. It does not follow links to other files.
#pragma once

#include <elfutils/libdw.h>

#include "memq/symbols/dwarf/sections.h"

// All zero when closed.
struct dwarf_file {
    Dwarf *dwarf;
    struct reader line_programs;  // .debug_line
    struct reader addresses;      // .debug_addr
    struct reader ranges;         // .debug_ranges
    struct reader address_lists;  // .debug_aranges
    struct section_memory contents;
    uint8_t *abbreviations;  // a rewritten .debug_abbrev, or NULL
};

// `file` must stay open, though it may be released. Returns NULL, or the cause of the failure. Close `dwarf`
// either way.
const char *dwarf_file_open(struct dwarf_file *dwarf, const struct elf_file *file,
                            struct section_options options);
void dwarf_file_close(struct dwarf_file *dwarf);

// Lets other processes map the sections, as section_memory.h describes.
void dwarf_file_share(struct dwarf_file *dwarf);
