#include "memq/symbols/elf_builder.h"

// Returns the section's header, or NULL.
static Elf64_Shdr *append(Elf_Scn *section, const void *bytes, size_t size) {
    Elf64_Shdr *header = elf64_getshdr(section);
    Elf_Data *data = header ? elf_newdata(section) : NULL;
    if (!data) return NULL;
    *data = (Elf_Data){(void *)bytes, ELF_T_BYTE, EV_CURRENT, size, .d_off = header->sh_size, .d_align = 1};
    header->sh_size += size;
    return header;
}

bool elf_build(Elf *elf, const struct elf_contents *sections, size_t count) {
    Elf64_Ehdr *file = elf64_newehdr(elf);
    Elf_Scn *names = file ? elf_newscn(elf) : NULL;
    Elf64_Shdr *names_header = append(names, "", 1);
    if (!names_header) return false;
    names_header->sh_type = SHT_STRTAB;
    file->e_ident[EI_CLASS] = ELFCLASS64;
    file->e_ident[EI_DATA] = ELFDATA2LSB;
    file->e_type = ET_REL;
    file->e_shstrndx = elf_ndxscn(names);
    for (const struct elf_contents *section = sections; section < sections + count; section++) {
        Elf64_Shdr *header = append(elf_newscn(elf), section->bytes.at, reader_size(&section->bytes));
        if (!header) return false;
        header->sh_type = SHT_PROGBITS;
        header->sh_name = names_header->sh_size;
        if (!append(names, section->name, strlen(section->name) + 1)) return false;
    }
    return true;
}
