#include "memq/symbols/elf/elf_builder.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Returns the section's header, or NULL.
static Elf64_Shdr *append(Elf_Scn *section, const void *bytes, size_t size) {
    Elf64_Shdr *header = elf64_getshdr(section);
    Elf_Data *data = header ? elf_newdata(section) : NULL;
    if (!data) return NULL;
    *data = (Elf_Data){(void *)bytes, ELF_T_BYTE, EV_CURRENT, size, .d_off = header->sh_size, .d_align = 1};
    header->sh_size += size;
    return header;
}

static bool elf_build(Elf *elf, const struct elf_contents *sections, size_t count) {
    Elf64_Ehdr *file = elf64_newehdr(elf);
    if (!file) return false;
    Elf_Scn *names = elf_newscn(elf);
    Elf64_Shdr *names_header = append(names, "", 1);
    if (!names_header) return false;
    names_header->sh_type = SHT_STRTAB;
    file->e_ident[EI_CLASS] = ELFCLASS64;
    file->e_ident[EI_DATA] = ELFDATA2LSB;
    file->e_type = ET_REL;
    file->e_shstrndx = elf_ndxscn(names);
    Elf_Scn *last = NULL;
    for (const struct elf_contents *section = sections; section < sections + count; section++) {
        bool is_new = !last || strcmp(section->name, section[-1].name) != 0;
        if (is_new) last = elf_newscn(elf);
        Elf64_Shdr *header = append(last, section->bytes.at, reader_size(&section->bytes));
        if (!header) return false;
        if (!is_new) continue;
        header->sh_type = SHT_PROGBITS;
        header->sh_name = names_header->sh_size;
        if (!append(names, section->name, strlen(section->name) + 1)) return false;
    }
    return true;
}

int elf_build_file(const struct elf_contents *sections, size_t count) {
    int fd = memfd_create("memq-elf", MFD_CLOEXEC);
    if (fd < 0) return -1;
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    bool is_written = elf_build(elf, sections, count) && elf_update(elf, ELF_C_WRITE) >= 0;
    elf_end(elf);
    if (!is_written) close(fd);
    return is_written ? fd : -1;
}

// Older releases of libdw ask for the first form, and newer ones for the second.
bool elf_set_contents(Elf_Scn *section, const void *contents, size_t size) {
    Elf_Data *data = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
    if (!data || !raw) return false;
    data->d_buf = raw->d_buf = (void *)contents;
    data->d_size = raw->d_size = size;
    return true;
}

// libelf has raw data only for the sections of a file, so this writes one with empty sections and reads it.
Elf *elf_build_in_place(const struct elf_contents *sections, size_t count) {
    struct elf_contents *empty = calloc(count, sizeof *empty);
    if (!empty) return NULL;
    for (size_t i = 0; i < count; i++) empty[i] = (struct elf_contents){.name = sections[i].name};
    int fd = elf_build_file(empty, count);
    free(empty);
    if (fd < 0) return NULL;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool is_ready = elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(fd);
    Elf_Scn *section = elf_nextscn(elf, NULL);  // the names
    for (size_t i = 0; is_ready && i < count; i++)
        is_ready = elf_set_contents(section = elf_nextscn(elf, section), sections[i].bytes.at,
                                    reader_size(&sections[i].bytes));
    if (!is_ready) elf_end(elf);
    return is_ready ? elf : NULL;
}
