#include "memq/symbols/dwarf/dwarf_package.h"

#include <dwarf.h>

#include "memq/common/array.h"
#include "memq/symbols/dwarf/sections.h"
#include "memq/symbols/elf/elf_builder.h"

enum { MAX_COLUMNS = 8, ID_SIZE = 8, WORD = 4, STRING_OFFSETS_HEADER_SIZE = 8 };

// GNU's format for DWARF 4 is version 2.
struct index {
    uint32_t version, column_count, unit_count, slot_count;
    struct reader ids, rows, columns, offsets, sizes;
};

static struct index read_index(struct reader bytes) {
    struct index index;
    index.version = reader_unsigned(&bytes, WORD);
    index.column_count = reader_unsigned(&bytes, WORD);
    index.unit_count = reader_unsigned(&bytes, WORD);
    index.slot_count = reader_unsigned(&bytes, WORD);
    uint64_t row_size = (uint64_t)index.column_count * WORD;
    index.ids = reader_take(&bytes, (uint64_t)index.slot_count * ID_SIZE);
    index.rows = reader_take(&bytes, (uint64_t)index.slot_count * WORD);
    index.columns = reader_take(&bytes, row_size);
    index.offsets = reader_take(&bytes, index.unit_count * row_size);
    index.sizes = reader_take(&bytes, index.unit_count * row_size);
    return bytes.failed ? (struct index){0} : index;
}

static uint64_t element(struct reader array, uint64_t position, size_t size) {
    reader_take(&array, position * size);
    return reader_unsigned(&array, size);
}

// Rows count from 1, and 0 is none.
static uint32_t find_row(const struct index *index, uint64_t id) {
    uint64_t mask = index->slot_count - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
    for (uint32_t tries = 0; tries < index->slot_count; tries++, slot = (slot + step) & mask) {
        uint32_t row = element(index->rows, slot, WORD);
        if (!row || element(index->ids, slot, ID_SIZE) == id) return row;
    }
    return 0;
}

// NULL for a section that is not needed.
static const char *section_name(const struct index *index, uint64_t kind) {
    bool is_standard = index->version >= 5;
    switch (kind) {
    case DW_SECT_INFO: return ".debug_info.dwo";
    case DW_SECT_ABBREV: return ".debug_abbrev.dwo";
    case DW_SECT_LOCLISTS: return is_standard ? ".debug_loclists.dwo" : ".debug_loc.dwo";
    case DW_SECT_STR_OFFSETS: return ".debug_str_offsets.dwo";
    case DW_SECT_RNGLISTS: return is_standard ? ".debug_rnglists.dwo" : NULL;
    default: return NULL;
    }
}

// All units share the package's strings, so each gets a copy of only its own.
struct own_strings {
    ARRAY(uint32_t) offsets;
    ARRAY(char) text;
};

static bool copy_strings(struct reader offsets, struct reader text, size_t header_size,
                         struct own_strings *own) {
    while (reader_size(&offsets) >= WORD) {
        uint32_t word = reader_unsigned(&offsets, WORD);
        if (own->offsets.count >= header_size / WORD) {
            if (word >= reader_size(&text)) return false;
            const char *string = (const char *)text.at + word;
            size_t length = strnlen(string, reader_size(&text) - word);
            word = own->text.count;
            if (!ARRAY_EXTEND(&own->text, word + length + 1)) return false;
            memcpy(own->text.items + word, string, length);
        }
        if (!ARRAY_PUSH(&own->offsets, word)) return false;
    }
    return true;
}

int dwarf_package_extract(const struct elf_file *package, uint64_t id) {
    struct index index = read_index(sections_reader(package, "cu_index"));
    uint32_t row = find_row(&index, id);
    if (!row || index.column_count > MAX_COLUMNS) return -1;
    struct elf_contents sections[MAX_COLUMNS + 1];
    struct own_strings own = {0};
    size_t count = 0;
    bool succeeded = true;
    for (uint64_t column = 0; succeeded && column < index.column_count; column++) {
        uint64_t kind = element(index.columns, column, WORD),
                 cell = (row - 1ULL) * index.column_count + column;
        const char *name = section_name(&index, kind);
        if (!name) continue;
        struct reader all = sections_reader(package, name + strlen(".debug_"));
        reader_take(&all, element(index.offsets, cell, WORD));
        struct reader bytes = reader_take(&all, element(index.sizes, cell, WORD));
        if (kind == DW_SECT_STR_OFFSETS) {
            succeeded =
                !own.offsets.count && copy_strings(bytes, sections_reader(package, "str.dwo"),
                                                   index.version >= 5 ? STRING_OFFSETS_HEADER_SIZE : 0, &own);
            bytes = reader_of(own.offsets.items, own.offsets.count * WORD);
        }
        sections[count++] = (struct elf_contents){name, bytes};
    }
    sections[count++] = (struct elf_contents){".debug_str.dwo", reader_of(own.text.items, own.text.count)};
    int fd = succeeded ? elf_build_file(sections, count) : -1;
    free(own.offsets.items);
    free(own.text.items);
    return fd;
}
