#include "memq/symbols/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "memq/symbols/elf/debuginfod.h"

// What one file says about the file that is sought.
struct link {
    const char *origin;           // the path of the first
    const struct stat *identity;  // of the first, which is not to be found again; or NULL
    const char *name;             // NULL stands for the origin's own with .debug after it
    struct reader id;             // a build id, or the checksum in .debug_sup; may be empty
    GElf_Word crc;                // or 0
};

// From GNU's .gnu_debugaltlink or DWARF 5's .debug_sup. Without either, the name is NULL.
static struct link supplement_link(const struct elf_file *file) {
    enum { VERSION_AND_FLAG_SIZE = 3 };
    struct reader gnu = elf_data_reader(elf_file_data(file, ".gnu_debugaltlink"));
    struct reader standard = elf_data_reader(elf_file_data(file, ".debug_sup"));
    struct link link = {.origin = file->path, .identity = &file->status, .name = reader_string(&gnu)};
    link.id = gnu;
    if (!reader_has_more(&standard)) return link;
    reader_take(&standard, VERSION_AND_FLAG_SIZE);
    link.name = reader_string(&standard);
    link.id = reader_take(&standard, reader_uleb128(&standard));
    return link;
}

// A supplement of DWARF 5 has no build id. Its own .debug_sup has its checksum, and an empty name.
static struct reader id_of(const struct elf_file *file) {
    if (reader_has_more(&file->build_id)) return file->build_id;
    struct link own = supplement_link(file);
    return own.name && !own.name[0] ? own.id : file->build_id;
}

// Takes `fd`, which may be -1.
static bool accept_file(const struct link *link, int fd, const char *path, struct elf_file *found) {
    if (fd < 0 || elf_file_open(found, fd, path)) return false;
    bool is_origin = link->identity && found->status.st_dev == link->identity->st_dev &&
                     found->status.st_ino == link->identity->st_ino;
    if (is_origin || (reader_has_more(&link->id) && !reader_equals(id_of(found), link->id)))
        elf_file_close(found);
    return found->elf;
}

static bool open_path(const struct link *link, const char *path, struct elf_file *found) {
    return path && accept_file(link, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path, found);
}

// `place` is an entry of libdwfl's search path, or NULL. The module is given no build id: with one, libdwfl
// loads libdebuginfod and libcurl on a miss even when there is no server to ask, which costs 8 MB.
static bool find_in(const char *place, const struct link *link, struct elf_file *found) {
    Dwfl_Callbacks callbacks = {.debuginfo_path = (char **)&place};
    Dwfl *session = place ? dwfl_begin(&callbacks) : NULL;
    Dwfl_Module *module = session ? dwfl_report_module(session, link->origin, 0, 0) : NULL;
    char *path = NULL;
    int fd = dwfl_standard_find_debuginfo(module, NULL, NULL, 0, link->origin, link->name, link->crc, &path);
    bool is_found = accept_file(link, fd, path, found);
    free(path);
    dwfl_end(session);
    return is_found;
}

static bool find_under_roots(const struct debug_search *search, const struct link *link,
                             struct elf_file *found) {
    return find_in("/usr/lib/debug", link, found) || find_in(search->extra_path, link, found);
}

static bool find_by_name(const struct debug_search *search, const struct link *link, struct elf_file *found) {
    return find_in("", link, found) || find_in(".debug", link, found) ||
           find_under_roots(search, link, found);
}

static bool find_by_id(const struct debug_search *search, struct link link, struct elf_file *found) {
    char name[PATH_MAX], *id = reader_has_more(&link.id) ? build_id_text(link.id) : NULL;
    if (!id) return false;
    snprintf(name, sizeof name, ".build-id/%.2s/%s.debug", id, id + 2);
    free(id);
    link.name = name;
    return find_under_roots(search, &link, found);
}

static bool find(struct debug_search *search, const struct link *link, struct elf_file *found) {
    if (find_by_id(search, *link, found) || find_by_name(search, link, found)) return true;
    char *path =
        reader_has_more(&link->id) ? debuginfod_fetch(search, link->id.at, reader_size(&link->id)) : NULL;
    bool is_found = open_path(link, path, found);
    free(path);
    return is_found;
}

bool debug_file_open(struct debug_search *search, const struct elf_file *binary, struct elf_file *found) {
    struct link link = {.origin = binary->path, .identity = &binary->status, .id = binary->build_id};
    link.name = dwelf_elf_gnu_debuglink(binary->elf, &link.crc);
    if (reader_has_more(&link.id)) link.crc = 0;
    return (link.name || reader_has_more(&link.id)) && find(search, &link, found);
}

bool debug_file_has_supplement(const struct elf_file *file) { return supplement_link(file).name; }

bool debug_file_open_supplement(struct debug_search *search, const struct elf_file *file,
                                struct elf_file *found) {
    struct link link = supplement_link(file);
    return link.name &&
           ((link.name[0] == '/' && open_path(&link, link.name, found)) || find(search, &link, found));
}

bool debug_file_open_package(struct debug_search *search, const char *path, struct elf_file *found) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.dwp", basename(path));
    return find_by_name(search, &(struct link){.origin = path, .name = name}, found);
}
