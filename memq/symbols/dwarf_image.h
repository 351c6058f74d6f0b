// A file's DWARF, copied into memory and opened with libdw.
//
// Given the file itself, libdw would inflate every debug section with zlib. So it is given an ELF image
// that holds only the sections in use, inflated by libdeflate.
#ifndef MEMQ_SYMBOLS_DWARF_IMAGE_H
#define MEMQ_SYMBOLS_DWARF_IMAGE_H

#include <elfutils/libdw.h>

#include "memq/symbols/elf_file.h"
#include "memq/symbols/reader.h"

#define DAMAGED_DWARF "its debug info is damaged"

// All zero when closed.
struct dwarf_image {
    char *bytes;
    Elf *elf;
    Dwarf *dwarf;
    struct reader line_programs;  // .debug_line
};

// Returns NULL, or the cause of the failure. Close the image either way.
const char *dwarf_image_open(struct dwarf_image *image, const struct elf_file *file, bool with_locations);
void dwarf_image_close(struct dwarf_image *image);

#endif
