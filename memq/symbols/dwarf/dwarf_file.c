#include "memq/symbols/dwarf/dwarf_file.h"

#include <libdeflate.h>

#include "memq/symbols/base/pools.h"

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

// A section that is read here. Those of other compressions than ELF's zlib are left to libelf.
struct source {
    struct elf_section section;
    uint64_t size;  // uncompressed
};

struct sources {
    ARRAY(struct source) all;
    size_t total_size;
};

static const char *add_source(struct sources *sources, const struct elf_file *file,
                              struct elf_section section) {
    struct source source = {section, section.header.sh_size};
    if (section.header.sh_flags & SHF_COMPRESSED) {
        Elf64_Chdr header;
        if (source.size < sizeof header ||
            !elf_file_read(file, section.header.sh_offset, &header, sizeof header))
            return DAMAGED_DWARF;
        if (header.ch_type != ELFCOMPRESS_ZLIB)
            return elf_compress(section.scn, 0, 0) < 0 ? "this libelf cannot decompress its debug info"
                                                       : NULL;
        if (header.ch_size / MAX_INFLATION > source.size) return DAMAGED_DWARF;
        source.size = header.ch_size;
    }
    sources->total_size += source.size;
    return ARRAY_PUSH(&sources->all, source) ? NULL : OUT_OF_MEMORY;
}

static const char *list_sources(struct sources *sources, const struct elf_file *file, bool with_locations) {
    const char *error = NULL;
    for (struct elf_section section = {0}; !error && elf_file_next_section(file, &section);) {
        const char *name = short_name(section.name);
        if (name && !is_needed(name, with_locations))
            error = hide(section) ? NULL : DAMAGED_DWARF;
        else if (starts_with(section.name, ".debug_"))
            error = add_source(sources, file, section);
    }
    return error;
}

static const char *read_source(const struct elf_file *file, const struct source *source, char *out) {
    const GElf_Shdr *header = &source->section.header;
    if (!(header->sh_flags & SHF_COMPRESSED))
        return elf_file_read(file, header->sh_offset, out, source->size) ? NULL : DAMAGED_DWARF;
    size_t size = header->sh_size - sizeof(Elf64_Chdr);
    void *deflated = malloc(size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const char *error = NULL;
    if (!deflated || !decompressor)
        error = OUT_OF_MEMORY;
    else if (!elf_file_read(file, header->sh_offset + sizeof(Elf64_Chdr), deflated, size) ||
             libdeflate_zlib_decompress(decompressor, deflated, size, out, source->size, NULL) !=
                 LIBDEFLATE_SUCCESS)
        error = DAMAGED_DWARF;
    libdeflate_free_decompressor(decompressor);
    free(deflated);
    return error;
}

// The sections share one allocation, so that it can have huge pages.
static const char *load_sections(struct dwarf_file *dwarf, const struct elf_file *file, bool with_locations,
                                 pid_t sharer) {
    struct sources sources = {0};
    const char *error = list_sources(&sources, file, with_locations);
    if (!error && !section_memory_init(&dwarf->contents, &file->status, sources.total_size + 1, sharer))
        error = OUT_OF_MEMORY;
    for (size_t i = 0, offset = 0; !error && i < sources.all.count; offset += sources.all.items[i++].size) {
        const struct source *source = &sources.all.items[i];
        char *contents = dwarf->contents.bytes + offset;
        if (!dwarf->contents.is_shared) error = read_source(file, source, contents);
        if (!error && !replace_contents(source->section, contents, source->size)) error = DAMAGED_DWARF;
    }
    free(sources.all.items);
    return error;
}

struct reader dwarf_section_contents(const struct elf_section *section) {
    bool is_readable = !(section->header.sh_flags & SHF_COMPRESSED) || elf_compress(section->scn, 0, 0) >= 0;
    const Elf_Data *data = is_readable ? elf_getdata(section->scn, NULL) : NULL;
    return data ? reader_of(data->d_buf, data->d_size) : (struct reader){0};
}

struct reader dwarf_section(const struct elf_file *file, const char *name) {
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (short_name(section.name) && strcmp(short_name(section.name), name) == 0)
            return dwarf_section_contents(&section);
    return (struct reader){0};
}

// libdw would read past the end of a section whose last string has no end.
static bool has_whole_strings(const struct elf_file *file, const char *name) {
    struct reader strings = dwarf_section(file, name);
    return !reader_has_more(&strings) || strings.end[-1] == '\0';
}

const char *dwarf_file_open(struct dwarf_file *dwarf, const struct elf_file *file, bool with_locations,
                            pid_t sharer) {
    const char *error = load_sections(dwarf, file, with_locations, sharer);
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
    section_memory_deinit(&dwarf->contents);
    *dwarf = (struct dwarf_file){0};
}
