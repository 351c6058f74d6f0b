#include "memq/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define SHARED_LINK ".gnu_debugaltlink"

struct search {
    const uint8_t *build_id;
    size_t build_id_size;
    bool has_checksum;
    GElf_Word checksum;
    const struct elf_file *origin;
    struct elf_file *found;
    char path[PATH_MAX];
};

static bool has_checksum(const struct elf_file *file, uint32_t expected) {
    char buffer[1 << 16];
    uint32_t checksum = 0;
    for (uint64_t offset = 0, size = file->status.st_size; offset < size; offset += sizeof buffer) {
        size_t count = size - offset < sizeof buffer ? size - offset : sizeof buffer;
        if (!elf_file_read(file, offset, buffer, count)) return false;
        checksum = libdeflate_crc32(checksum, buffer, count);
    }
    return checksum == expected;
}

static bool is_wanted(const struct search *search, const struct elf_file *file) {
    const struct stat *origin = &search->origin->status;
    if (file->status.st_dev == origin->st_dev && file->status.st_ino == origin->st_ino) return false;
    if (search->build_id_size && file->build_id_size)
        return file->build_id_size == search->build_id_size &&
               memcmp(file->build_id, search->build_id, file->build_id_size) == 0;
    return search->has_checksum && has_checksum(file, search->checksum);
}

__attribute__((format(printf, 2, 3))) static bool try_path(struct search *search, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(search->path, sizeof search->path, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX) return false;

    int fd = open(search->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);  // a FIFO must not block
    if (fd < 0 || elf_file_open(search->found, fd)) return false;
    if (is_wanted(search, search->found)) return true;
    elf_file_close(search->found);
    return false;
}

static bool try_build_id(struct search *search) {
    if (search->build_id_size < 2) return false;
    char *id = build_id_text(search->build_id, search->build_id_size);
    bool found = id && try_path(search, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
    free(id);
    return found;
}

// With its final slash.
static int directory_length(const char *path) { return basename(path) - path; }

static bool try_debug_link(struct search *search, const char *path) {
    const char *name = dwelf_elf_gnu_debuglink(search->origin->elf, &search->checksum);
    if (!name) return false;
    search->has_checksum = true;
    int length = directory_length(path);
    return try_path(search, "%.*s%s", length, path, name) ||
           try_path(search, "%.*s.debug/%s", length, path, name) ||
           try_path(search, DEBUG_ROOT "/%.*s%s", length, path, name);
}

bool debug_file_open(const struct elf_file *binary, const char *path, struct elf_file *found,
                     char **found_path) {
    struct search search = {.build_id = binary->build_id,
                            .build_id_size = binary->build_id_size,
                            .origin = binary,
                            .found = found};
    if (!try_build_id(&search) && !try_debug_link(&search, path)) return false;
    *found_path = realpath(search.path, NULL);  // links to a shared file start from the real directory
    if (!*found_path) elf_file_close(found);
    return *found_path != NULL;
}

bool debug_file_needs_shared(const struct elf_file *file) {
    struct elf_section section;
    return elf_file_find_section(file, SHARED_LINK, &section);
}

// The link is a path, a zero byte and a build id.
bool debug_file_open_shared(const struct elf_file *file, const char *path, struct elf_file *found) {
    const Elf_Data *link = elf_file_data(file, SHARED_LINK);
    if (!link) return false;
    const char *name = link->d_buf;
    size_t name_size = strnlen(name, link->d_size) + 1;
    if (name_size >= link->d_size) return false;

    struct search search = {.build_id = (const uint8_t *)name + name_size,
                            .build_id_size = link->d_size - name_size,
                            .origin = file,
                            .found = found};
    return try_path(&search, "%.*s%s", name[0] == '/' ? 0 : directory_length(path), path, name) ||
           try_build_id(&search);
}
