// A 64-bit little-endian ELF file, read through a descriptor and never mapped, so that truncating it raises
// no SIGBUS. It gives headers and raw sections, and knows nothing of symbols or DWARF.
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "memq/symbols/base/reader.h"

#define OUT_OF_MEMORY "out of memory"

// All zero when closed.
struct elf_file {
    Elf *elf;
    int fd;      // -1 once released
    char *path;  // with links resolved, while the file is still there
    struct stat status;
    GElf_Ehdr header;
    size_t section_names;
    struct reader build_id;  // empty without one
};

struct elf_section {
    Elf_Scn *scn;
    GElf_Shdr header;
    const char *name;
};

// Takes `fd`, also on failure. Returns NULL, or the cause of the failure.
const char *elf_file_open(struct elf_file *file, int fd, const char *path);
void elf_file_close(struct elf_file *file);

// Closes the descriptor. What has been read stays valid.
void elf_file_release(struct elf_file *file);

// Ask after reading: if the file was written to since it was opened, what was read cannot be trusted.
bool elf_file_is_unchanged(const struct elf_file *file);

bool elf_file_read(const struct elf_file *file, uint64_t offset, void *buffer, size_t size);

// Steps through the sections that have contents in the file, starting from a zeroed `section`.
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);
bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section);

// The contents of a section, or NULL when it is absent, empty or unreadable.
Elf_Data *elf_file_data(const struct elf_file *file, const char *name);

static inline struct reader elf_data_reader(const Elf_Data *data) {
    return data ? reader_of(data->d_buf, data->d_size) : (struct reader){0};
}

bool elf_file_has_dwarf(const struct elf_file *file);

// The bytes in hex, from malloc.
char *build_id_text(struct reader id);
