#include "memq/symbols/dwarf_image.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "memq/common/array.h"

// DEFLATE cannot do better, so a header that claims more is damaged.
enum { MAX_INFLATION = 1032, SECTION_ALIGNMENT = 8 };

// This array is also the image's table of section names.
static const char section_names[][20] = {
    "",           ".shstrtab",          ".debug_info",  ".debug_abbrev", ".debug_line",     ".debug_line_str",
    ".debug_str", ".debug_str_offsets", ".debug_addr",  ".debug_ranges", ".debug_rnglists", ".debug_types",
    ".debug_loc", ".debug_loclists",    ".debug_frame",
};
enum { NAMES_SECTION = 1, FIRST_DWARF_SECTION = 2, SECTION_COUNT = COUNT_OF(section_names) };
enum { FIRST_LOCATION_SECTION = SECTION_COUNT - 3 };

struct image_head {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    char names[sizeof section_names];
};

struct source {
    struct elf_section section;
    uint32_t compression;  // 0 for none
    uint64_t size;         // uncompressed; 0 when absent
};

static const char *find_source(const struct elf_file *file, const char *name, struct source *source) {
    *source = (struct source){0};
    if (!elf_file_find_section(file, name, &source->section)) return NULL;
    const GElf_Shdr *header = &source->section.header;
    source->size = header->sh_size;
    if (!(header->sh_flags & SHF_COMPRESSED)) return NULL;

    Elf64_Chdr compression;
    if (header->sh_size < sizeof compression ||
        !elf_file_read(file, header->sh_offset, &compression, sizeof compression))
        return DAMAGED_DWARF;
    source->compression = compression.ch_type;
    source->size = compression.ch_size;
    if (compression.ch_type == ELFCOMPRESS_ZLIB)
        return source->size / MAX_INFLATION > header->sh_size ? DAMAGED_DWARF : NULL;
    if (elf_compress(source->section.scn, 0, 0) < 0) return "this libelf cannot decompress its debug info";
    return NULL;
}

static const char *inflate_section(const struct elf_file *file, const struct source *source, char *out) {
    const GElf_Shdr *header = &source->section.header;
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

static const char *copy_section(const struct elf_file *file, const struct source *source, char *out) {
    if (source->compression == ELFCOMPRESS_ZLIB) return inflate_section(file, source, out);
    if (!source->compression)
        return elf_file_read(file, source->section.header.sh_offset, out, source->size) ? NULL
                                                                                        : DAMAGED_DWARF;
    const Elf_Data *data = elf_getdata(source->section.scn, NULL);
    if (!data || data->d_size != source->size) return DAMAGED_DWARF;
    memcpy(out, data->d_buf, data->d_size);
    return NULL;
}

static void init_head(struct image_head *head, const struct elf_file *file) {
    *head = (struct image_head){.header = file->header};
    head->header.e_phoff = 0;
    head->header.e_phnum = 0;
    head->header.e_shoff = offsetof(struct image_head, sections);
    head->header.e_shnum = SECTION_COUNT;
    head->header.e_shstrndx = NAMES_SECTION;
    memcpy(head->names, section_names, sizeof section_names);
    head->sections[NAMES_SECTION] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                                 .sh_offset = offsetof(struct image_head, names),
                                                 .sh_size = sizeof section_names};
}

static const char *build_image(struct dwarf_image *image, const struct elf_file *file, bool with_locations,
                               size_t *size) {
    struct image_head head;
    struct source sources[SECTION_COUNT] = {0};
    init_head(&head, file);
    *size = sizeof head;
    for (size_t i = FIRST_DWARF_SECTION; i < SECTION_COUNT; i++) {
        bool is_wanted = with_locations || i < FIRST_LOCATION_SECTION;
        const char *error = is_wanted ? find_source(file, section_names[i], &sources[i]) : NULL;
        if (error) return error;
        head.sections[i] = (Elf64_Shdr){.sh_name = i * sizeof *section_names,
                                        .sh_type = sources[i].size ? SHT_PROGBITS : SHT_NOBITS,
                                        .sh_offset = *size,
                                        .sh_size = sources[i].size};
        // At least one zero byte follows each section, and ends a string that lacks its own.
        *size += (sources[i].size / SECTION_ALIGNMENT + 1) * SECTION_ALIGNMENT;
    }

    image->bytes = array_allocate(*size, 1);
    if (!image->bytes) return OUT_OF_MEMORY;
    memcpy(image->bytes, &head, sizeof head);
    for (size_t i = FIRST_DWARF_SECTION; i < SECTION_COUNT; i++) {
        char *contents = image->bytes + head.sections[i].sh_offset;
        const char *error = copy_section(file, &sources[i], contents);
        if (error) return error;
        if (strcmp(section_names[i], ".debug_line") == 0)
            image->line_programs =
                (struct reader){(uint8_t *)contents, (uint8_t *)contents + sources[i].size, false};
    }
    return NULL;
}

const char *dwarf_image_open(struct dwarf_image *image, const struct elf_file *file, bool with_locations) {
    size_t size;
    const char *error = build_image(image, file, with_locations, &size);
    if (!elf_file_is_unchanged(file)) return "it was overwritten before its debug info was read";
    if (error) return error;
    image->elf = elf_memory(image->bytes, size);
    if (!image->elf) return OUT_OF_MEMORY;
    image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    return image->dwarf ? NULL : DAMAGED_DWARF;
}

void dwarf_image_close(struct dwarf_image *image) {
    dwarf_end(image->dwarf);
    elf_end(image->elf);
    free(image->bytes);
    *image = (struct dwarf_image){0};
}
