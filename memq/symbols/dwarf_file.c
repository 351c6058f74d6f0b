#include "memq/symbols/dwarf_file.h"

#include <libdeflate.h>

#include "memq/symbols/pools.h"

// DEFLATE cannot do better, so a header that claims more is damaged.
enum { MAX_INFLATION = 1032 };

// `line` for .debug_line and for GNU's compressed .zdebug_line. NULL for what is no debug section.
static const char *short_name(const char *name) {
    return starts_with(name, ".debug_") || starts_with(name, ".zdebug_") ? strchr(name, '_') + 1 : NULL;
}

static bool is_needed(const char *name, bool with_locations) {
    static const char *const names[] = {"info",        "abbrev", "line",   "line_str", "str",
                                        "str_offsets", "addr",   "ranges", "rnglists", "types"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return with_locations && (starts_with(name, "loc") || strcmp(name, "frame") == 0);
}

static bool hide(struct elf_section section) {
    section.header.sh_type = SHT_NOBITS;
    return gelf_update_shdr(section.scn, &section.header);
}

// The section is empty while libelf sets up its data, so that libelf reads none of the file.
static bool replace_contents(struct elf_section section, void *contents, size_t size) {
    section.header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    section.header.sh_size = 0;
    Elf_Data *data = gelf_update_shdr(section.scn, &section.header) ? elf_getdata(section.scn, NULL) : NULL;
    if (!data) return false;
    data->d_buf = contents;
    data->d_size = section.header.sh_size = size;
    return gelf_update_shdr(section.scn, &section.header);
}

// Other compressions than zlib's are left to libelf.
static const char *inflate_section(struct dwarf_file *dwarf, const struct elf_file *file,
                                   struct elf_section section) {
    Elf64_Chdr header;
    if (section.header.sh_size < sizeof header ||
        !elf_file_read(file, section.header.sh_offset, &header, sizeof header))
        return DAMAGED_DWARF;
    if (header.ch_type != ELFCOMPRESS_ZLIB)
        return elf_compress(section.scn, 0, 0) < 0 ? "this libelf cannot decompress its debug info" : NULL;
    size_t size = section.header.sh_size - sizeof header;
    if (header.ch_size / MAX_INFLATION > size) return DAMAGED_DWARF;

    void *inflated = array_allocate(header.ch_size + 1, 1);
    if (!inflated || !ARRAY_PUSH(&dwarf->inflated, inflated)) {
        free(inflated);
        return OUT_OF_MEMORY;
    }
    void *deflated = malloc(size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const char *error = NULL;
    if (!deflated || !decompressor)
        error = OUT_OF_MEMORY;
    else if (!elf_file_read(file, section.header.sh_offset + sizeof header, deflated, size) ||
             libdeflate_zlib_decompress(decompressor, deflated, size, inflated, header.ch_size, NULL) !=
                 LIBDEFLATE_SUCCESS ||
             !replace_contents(section, inflated, header.ch_size))
        error = DAMAGED_DWARF;
    libdeflate_free_decompressor(decompressor);
    free(deflated);
    return error;
}

static const char *prepare_sections(struct dwarf_file *dwarf, const struct elf_file *file,
                                    bool with_locations) {
    const char *error = NULL;
    for (struct elf_section section = {0}; !error && elf_file_next_section(file, &section);) {
        const char *name = short_name(section.name);
        if (name && !is_needed(name, with_locations))
            error = hide(section) ? NULL : DAMAGED_DWARF;
        else if (name && section.header.sh_flags & SHF_COMPRESSED)
            error = inflate_section(dwarf, file, section);
    }
    return error;
}

struct reader dwarf_section(const struct elf_file *file, const char *name) {
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);) {
        if (!short_name(section.name) || strcmp(short_name(section.name), name) != 0) continue;
        if (section.header.sh_flags & SHF_COMPRESSED && elf_compress(section.scn, 0, 0) < 0) break;
        const Elf_Data *data = elf_getdata(section.scn, NULL);
        if (data && data->d_buf) return reader_of(data->d_buf, data->d_size);
    }
    return (struct reader){0};
}

// libdw would read past the end of a section whose last string has no end.
static bool has_whole_strings(const struct elf_file *file, const char *name) {
    struct reader strings = dwarf_section(file, name);
    return !reader_has_more(&strings) || strings.end[-1] == '\0';
}

const char *dwarf_file_open(struct dwarf_file *dwarf, const struct elf_file *file, bool with_locations) {
    const char *error = prepare_sections(dwarf, file, with_locations);
    if (!error) dwarf->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!elf_file_is_unchanged(file)) return "it was overwritten before its debug info was read";
    if (error) return error;
    if (!dwarf->dwarf || !has_whole_strings(file, "str") || !has_whole_strings(file, "line_str"))
        return DAMAGED_DWARF;
    dwarf->line_programs = dwarf_section(file, "line");
    dwarf->addresses = dwarf_section(file, "addr");
    dwarf->ranges = dwarf_section(file, "ranges");
    return NULL;
}

void dwarf_file_close(struct dwarf_file *dwarf) {
    dwarf_end(dwarf->dwarf);
    for (size_t i = 0; i < dwarf->inflated.count; i++) free(dwarf->inflated.items[i]);
    free(dwarf->inflated.items);
    *dwarf = (struct dwarf_file){0};
}
