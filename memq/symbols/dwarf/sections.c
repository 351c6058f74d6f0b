#include "memq/symbols/dwarf/sections.h"

#include <libdeflate.h>
#include <zstd.h>

#include "memq/common/array.h"
#include "memq/symbols/base/pools.h"
#include "memq/symbols/elf/elf_builder.h"

enum { COMPRESSION_ZSTD = 2 };  // ELFCOMPRESS_ZSTD, which <elf.h> has only since glibc 2.37

// Neither zlib nor zstd can do better, so a header that claims more is damaged.
enum { MAX_COMPRESSION_RATIO = 1 << 15 };

struct pending {
    struct elf_section section;
    Elf64_Chdr compression;  // for a plain section, only the size is set
};

struct plan {
    ARRAY(struct pending) sections;
    size_t total_size;
};

// NULL for what is no debug section.
static const char *short_name(const char *name) {
    return starts_with(name, ".debug_") || starts_with(name, ".zdebug_") ? strchr(name, '_') + 1 : NULL;
}

static bool is_needed(const char *name, bool with_locations) {
    static const char *const names[] = {"info",        "abbrev", "line",   "line_str", "str",
                                        "str_offsets", "addr",   "ranges", "rnglists", "types",
                                        "cu_index",    "sup",    "aranges"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return strstr(name, ".dwo") || (with_locations && (starts_with(name, "loc") || !strcmp(name, "frame")));
}

static const char *plan_section(struct plan *plan, const struct elf_file *file, struct elf_section section,
                                bool with_locations) {
    GElf_Shdr *header = &section.header;
    if (!is_needed(short_name(section.name), with_locations)) {
        header->sh_type = SHT_NOBITS;
        return gelf_update_shdr(section.scn, header) ? NULL : DAMAGED_DWARF;
    }
    if (starts_with(section.name, ".zdebug_")) {
        elf_compress_gnu(section.scn, 0, 0);  // This fails for a section that was not worth compressing.
        return NULL;
    }
    Elf64_Chdr compression = {.ch_size = header->sh_size};
    if ((header->sh_flags & SHF_COMPRESSED) &&
        (header->sh_size < sizeof compression ||
         !elf_file_read(file, header->sh_offset, &compression, sizeof compression) ||
         compression.ch_size / MAX_COMPRESSION_RATIO > header->sh_size))
        return DAMAGED_DWARF;
    plan->total_size += compression.ch_size;
    return ARRAY_PUSH(&plan->sections, (struct pending){section, compression}) ? NULL : OUT_OF_MEMORY;
}

static const char *decompress(Elf64_Chdr compression, const void *packed, size_t packed_size, void *out) {
    size_t size = compression.ch_size;
    if (compression.ch_type == COMPRESSION_ZSTD)
        return ZSTD_decompress(out, size, packed, packed_size) == size ? NULL : DAMAGED_DWARF;
    if (compression.ch_type != ELFCOMPRESS_ZLIB) return "its debug info is compressed in an unknown format";
    struct libdeflate_decompressor *zlib = libdeflate_alloc_decompressor();
    if (!zlib) return OUT_OF_MEMORY;
    enum libdeflate_result result = libdeflate_zlib_decompress(zlib, packed, packed_size, out, size, NULL);
    libdeflate_free_decompressor(zlib);
    return result == LIBDEFLATE_SUCCESS ? NULL : DAMAGED_DWARF;
}

static const char *read_section(const struct elf_file *file, const struct pending *pending, void *out) {
    const GElf_Shdr *header = &pending->section.header;
    if (!(header->sh_flags & SHF_COMPRESSED))
        return elf_file_read(file, header->sh_offset, out, header->sh_size) ? NULL : DAMAGED_DWARF;
    size_t size = header->sh_size - sizeof(Elf64_Chdr);
    void *packed = malloc(size);
    if (!packed) return OUT_OF_MEMORY;
    const char *error = elf_file_read(file, header->sh_offset + sizeof(Elf64_Chdr), packed, size)
                            ? decompress(pending->compression, packed, size, out)
                            : DAMAGED_DWARF;
    free(packed);
    return error;
}

// The section is empty while libelf sets up its data, so that libelf reads none of the file.
static bool replace_contents(struct elf_section section, void *contents, size_t size) {
    section.header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    section.header.sh_size = 0;
    if (!gelf_update_shdr(section.scn, &section.header) || !elf_set_contents(section.scn, contents, size))
        return false;
    section.header.sh_size = size;
    return gelf_update_shdr(section.scn, &section.header);
}

// The sections lie in one allocation, so that it can have huge pages and be shared.
const char *sections_load(struct section_memory *memory, const struct elf_file *file,
                          struct section_options options) {
    struct plan plan = {0};
    const char *error = NULL;
    for (struct elf_section section = {0}; !error && elf_file_next_section(file, &section);)
        if (short_name(section.name)) error = plan_section(&plan, file, section, options.with_locations);
    if (!error && !section_memory_init(memory, &file->status, plan.total_size + 1, options.sharing_pid))
        error = OUT_OF_MEMORY;
    for (size_t i = 0, offset = 0; !error && i < plan.sections.count; i++) {
        const struct pending *pending = &plan.sections.items[i];
        size_t size = pending->compression.ch_size;
        if (!memory->is_shared) error = read_section(file, pending, memory->bytes + offset);
        if (!error && !replace_contents(pending->section, memory->bytes + offset, size))
            error = DAMAGED_DWARF;
        offset += size;
    }
    free(plan.sections.items);
    return elf_file_is_unchanged(file) ? error : "it was overwritten before its debug info was read";
}

static Elf_Scn *section_named(const struct elf_file *file, const char *name) {
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (short_name(section.name) && strcmp(short_name(section.name), name) == 0) return section.scn;
    return NULL;
}

Elf_Data *sections_data(const struct elf_file *file, const char *name) {
    return elf_getdata(section_named(file, name), NULL);
}

bool sections_replace(const struct elf_file *file, const char *name, void *contents, size_t size) {
    return elf_set_contents(section_named(file, name), contents, size);
}

struct reader sections_reader(const struct elf_file *file, const char *name) {
    return elf_data_reader(sections_data(file, name));
}
