#include "memq/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memq/symbols/reader.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define GNU_LINK ".gnu_debugaltlink"
#define STANDARD_LINK ".debug_sup"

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

// Names the file that several binaries share.
struct link {
    const char *path;
    const uint8_t *id;
    size_t id_size;
};

// GNU's link is a path, a zero byte and a build id. That of DWARF 5 starts with a version and a flag, and
// gives the id's length; the shared file has one too, in place of a build id.
static bool read_link(const struct elf_file *file, struct link *link) {
    const Elf_Data *standard = elf_file_data(file, STANDARD_LINK);
    const Elf_Data *data = standard ? standard : elf_file_data(file, GNU_LINK);
    if (!data) return false;
    struct reader reader = {data->d_buf, (const uint8_t *)data->d_buf + data->d_size, false};
    if (standard) reader_take(&reader, sizeof(uint16_t) + sizeof(uint8_t));
    link->path = (const char *)reader.at;
    reader_take(&reader, strnlen(link->path, reader.end - reader.at) + 1);
    if (standard) reader = reader_take(&reader, reader_uleb128(&reader));
    link->id = reader.at;
    link->id_size = reader.end - reader.at;
    return link->id_size > 0;
}

static bool is_wanted(const struct search *search, const struct elf_file *file) {
    const struct stat *origin = &search->origin->status;
    if (file->status.st_dev == origin->st_dev && file->status.st_ino == origin->st_ino) return false;
    struct link own = {.id = file->build_id, .id_size = file->build_id_size};
    if (search->build_id_size && (own.id_size || (read_link(file, &own) && !*own.path)))
        return own.id_size == search->build_id_size && memcmp(own.id, search->build_id, own.id_size) == 0;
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
    return elf_file_find_section(file, GNU_LINK, &section) ||
           elf_file_find_section(file, STANDARD_LINK, &section);
}

bool debug_file_open_shared(const struct elf_file *file, const char *path, struct elf_file *found) {
    struct link link;
    if (!read_link(file, &link)) return false;
    struct search search = {
        .build_id = link.id, .build_id_size = link.id_size, .origin = file, .found = found};
    return try_path(&search, "%.*s%s", link.path[0] == '/' ? 0 : directory_length(path), path, link.path) ||
           try_build_id(&search);
}
