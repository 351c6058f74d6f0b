#include "memq/symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool holds(const struct elf_file *file, uint64_t offset, uint64_t size) {
    uint64_t file_size = file->status.st_size;
    return offset <= file_size && size <= file_size - offset;
}

// libelf takes a file that ends before its tables for one that has none.
static bool is_whole(const struct elf_file *file) {
    const GElf_Ehdr *header = &file->header;
    if (!holds(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr))) return false;
    if (!holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr))) return false;
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);)
        if (!holds(file, section.header.sh_offset, section.header.sh_size)) return false;
    return true;
}

static const char *read_headers(struct elf_file *file) {
    char magic[SELFMAG];
    if (fstat(file->fd, &file->status) != 0 || !S_ISREG(file->status.st_mode)) return "not a regular file";
    if (!elf_file_read(file, 0, magic, SELFMAG) || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return "not an ELF file";

    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    const char *damaged = "a truncated or damaged ELF file";
    if (!gelf_getehdr(file->elf, &file->header)) return damaged;
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64 || file->header.e_ident[EI_DATA] != ELFDATA2LSB)
        return "not a 64-bit little-endian ELF file";
    if (elf_getshdrstrndx(file->elf, &file->section_names) != 0 || !is_whole(file)) return damaged;

    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > 0) file->build_id = reader_of(id, size);
    return NULL;
}

const char *elf_file_open(struct elf_file *file, int fd, const char *path) {
    *file = (struct elf_file){.fd = fd, .path = realpath(path, NULL)};
    if (!file->path) file->path = strdup(path);
    const char *error = file->path ? read_headers(file) : OUT_OF_MEMORY;
    if (error) {
        free(file->path);
        elf_end(file->elf);
        close(fd);
        *file = (struct elf_file){0};
    }
    return error;
}

void elf_file_release(struct elf_file *file) {
    if (!file->elf || file->fd < 0) return;
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(file->fd);
    file->fd = -1;
}

void elf_file_close(struct elf_file *file) {
    elf_file_release(file);
    free(file->path);
    elf_end(file->elf);
    *file = (struct elf_file){0};
}

// The time of the last status change would not do: deleting or renaming the file moves it too.
bool elf_file_is_unchanged(const struct elf_file *file) {
    struct stat now;
    return fstat(file->fd, &now) == 0 && now.st_size == file->status.st_size &&
           now.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, void *buffer, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(file->fd, (char *)buffer + done, size - done, offset + done));
        if (count <= 0) return false;
        done += count;
    }
    return true;
}

bool elf_file_next_section(const struct elf_file *file, struct elf_section *section) {
    while ((section->scn = elf_nextscn(file->elf, section->scn))) {
        if (!gelf_getshdr(section->scn, &section->header)) continue;
        if (section->header.sh_type == SHT_NOBITS || section->header.sh_size == 0) continue;
        section->name = elf_strptr(file->elf, file->section_names, section->header.sh_name);
        if (section->name) return true;
    }
    return false;
}

bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section) {
    for (*section = (struct elf_section){0}; elf_file_next_section(file, section);)
        if (strcmp(section->name, name) == 0) return true;
    return false;
}

Elf_Data *elf_file_data(const struct elf_file *file, const char *name) {
    struct elf_section section;
    return elf_file_find_section(file, name, &section) ? elf_getdata(section.scn, NULL) : NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file) {
    struct elf_section section;
    return elf_file_find_section(file, ".debug_info", &section) ||
           elf_file_find_section(file, ".zdebug_info", &section);
}

char *build_id_text(struct reader id) {
    size_t size = reader_size(&id);
    char *text = calloc(2 * size + 1, 1);
    for (size_t i = 0; text && i < size; i++) snprintf(text + 2 * i, 3, "%02x", id.at[i]);
    return text;
}
