#include "memq/symbols/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memq/common/array.h"
#include "memq/symbols/elf/debuginfod.h"

struct wanted {
    const char *origin;  // the path of the file that names it
    const uint8_t *build_id;
    size_t build_id_size;  // or 0
    GElf_Word checksum;    // or 0
    const struct elf_file *other_than;
};

// Takes `fd`.
static bool accept_file(const struct wanted *wanted, int fd, const char *path, struct elf_file *found) {
    if (fd < 0 || elf_file_open(found, fd, path)) return false;
    const struct elf_file *other = wanted->other_than;
    bool is_other =
        other && found->status.st_dev == other->status.st_dev && found->status.st_ino == other->status.st_ino;
    bool has_id =
        !wanted->build_id_size || (found->build_id_size == wanted->build_id_size &&
                                   memcmp(found->build_id, wanted->build_id, wanted->build_id_size) == 0);
    if (is_other || !has_id) elf_file_close(found);
    return found->elf;
}

// `place` is an entry of libdwfl's search path. The module is given no build id, for with one libdwfl would
// load libdebuginfod and libcurl on every miss, even when there is no server to ask.
static bool find_in(const char *place, const struct wanted *wanted, const char *name,
                    struct elf_file *found) {
    Dwfl_Callbacks callbacks = {.debuginfo_path = (char **)&place};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_module(session, wanted->origin, 0, 0) : NULL;
    char *path = NULL;
    int fd =
        dwfl_standard_find_debuginfo(module, NULL, NULL, 0, wanted->origin, name, wanted->checksum, &path);
    bool is_found = accept_file(wanted, fd, path, found);
    free(path);
    dwfl_end(session);
    return is_found;
}

// A `name` of NULL stands for the origin's own with .debug after it.
static bool find_under_roots(const struct debug_search *search, const struct wanted *wanted, const char *name,
                             struct elf_file *found) {
    return find_in("/usr/lib/debug", wanted, name, found) ||
           (search->extra_path && find_in(search->extra_path, wanted, name, found));
}

static bool find_by_name(const struct debug_search *search, const struct wanted *wanted, const char *name,
                         struct elf_file *found) {
    return find_in("", wanted, name, found) || find_in(".debug", wanted, name, found) ||
           find_under_roots(search, wanted, name, found);
}

static bool find_by_build_id(const struct debug_search *search, const struct wanted *wanted,
                             struct elf_file *found) {
    char name[PATH_MAX],
        *id = wanted->build_id_size ? build_id_text(wanted->build_id, wanted->build_id_size) : NULL;
    if (!id) return false;
    snprintf(name, sizeof name, ".build-id/%.2s/%s.debug", id, id + 2);
    free(id);
    return find_under_roots(search, wanted, name, found);
}

static bool open_path(const struct wanted *wanted, const char *path, struct elf_file *found) {
    return accept_file(wanted, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path, found);
}

static bool download(struct debug_search *search, const struct wanted *wanted, struct elf_file *found) {
    char *path =
        wanted->build_id_size ? debuginfod_fetch(search, wanted->build_id, wanted->build_id_size) : NULL;
    bool is_found = path && open_path(wanted, path, found);
    free(path);
    return is_found;
}

bool debug_file_open(struct debug_search *search, const struct elf_file *binary, struct elf_file *found) {
    struct wanted wanted = {binary->path, binary->build_id, binary->build_id_size, .other_than = binary};
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    if (!binary->build_id_size) wanted.checksum = checksum;
    if (!binary->build_id_size && !link) return false;
    return find_by_build_id(search, &wanted, found) || find_by_name(search, &wanted, link, found) ||
           download(search, &wanted, found);
}

bool debug_file_needs_shared(const struct elf_file *file) {
    return elf_file_find_section(file, ".gnu_debugaltlink", &(struct elf_section){0});
}

bool debug_file_open_shared(struct debug_search *search, const struct elf_file *file, Dwarf *dwarf,
                            struct elf_file *found) {
    const char *name;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
    if (size <= 0) return false;
    struct wanted wanted = {file->path, id, size, .other_than = file};
    return (name[0] == '/' && open_path(&wanted, name, found)) ||
           find_by_name(search, &wanted, name, found) || find_by_build_id(search, &wanted, found) ||
           download(search, &wanted, found);
}

bool debug_file_open_package(struct debug_search *search, const char *path, struct elf_file *found) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.dwp", basename(path));
    return find_by_name(search, &(struct wanted){.origin = path}, name, found);
}
