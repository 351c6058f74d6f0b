// libdw finds most split units itself. Before release 0.191 it reads no package, and it does not recognise a
// skeleton of DWARF 4 that has children, as Rust's do. Nor can it be told where a split unit is. For those
// cases it is given a proxy: a small skeleton unit, made in memory, that names the file.
#include "memq/symbols/dwarf/split_dwarf.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memq/symbols/dwarf/dies.h"
#include "memq/symbols/dwarf/dwarf_package.h"
#include "memq/symbols/elf/debug_file.h"
#include "memq/symbols/elf/elf_builder.h"

const char *split_dwarf_name(Dwarf_Die *unit) {
    Dwarf_Attribute name;
    return dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name)
               ? dwarf_formstring(&name)
               : NULL;
}

// clang-format off
static const uint8_t proxy_abbreviations[] = {
    1, DW_TAG_compile_unit, DW_CHILDREN_no,
    TWO_BYTE_LEB128(DW_AT_GNU_dwo_id), DW_FORM_data8,
    DW_AT_low_pc, DW_FORM_addr,
    TWO_BYTE_LEB128(DW_AT_GNU_addr_base), DW_FORM_sec_offset,
    TWO_BYTE_LEB128(DW_AT_GNU_ranges_base), DW_FORM_sec_offset,
    TWO_BYTE_LEB128(DW_AT_GNU_dwo_name), DW_FORM_string,
    0, 0, 0,
};
// clang-format on

// A unit of DWARF 4 with that one entry. It serves split units of DWARF 5 as well.
struct __attribute__((packed)) proxy_unit {
    uint32_t length;
    uint16_t version;
    uint32_t abbreviations;
    uint8_t address_size, abbreviation;
    uint64_t id, base_address;
    uint32_t addresses_base, ranges_base;
};

struct proxy {
    Elf *elf;
    Dwarf *dwarf;
    struct proxy_unit unit;
    char path[];  // the unit's last attribute
};

static uint64_t unit_id(Dwarf_Die *skeleton) {
    uint64_t id = 0;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

static struct proxy_unit describe_skeleton(Dwarf_Die *skeleton, size_t size) {
    Dwarf_Addr base_address;
    return (struct proxy_unit){
        .length = size - sizeof(uint32_t),
        .version = 4,
        .address_size = sizeof base_address,
        .abbreviation = 1,
        .id = unit_id(skeleton),
        .base_address = dwarf_lowpc(skeleton, &base_address) == 0 ? base_address : 0,
        .addresses_base = die_number(skeleton, DW_AT_addr_base) + die_number(skeleton, DW_AT_GNU_addr_base),
        .ranges_base = die_number(skeleton, DW_AT_GNU_ranges_base),
    };
}

static void close_proxy(struct proxy *proxy) {
    dwarf_end(proxy->dwarf);
    elf_end(proxy->elf);
    free(proxy);
}

static bool find_by_proxy(struct split_dwarf *split, Dwarf_Die *skeleton, const char *path, Dwarf_Die *unit) {
    size_t path_size = strlen(path) + 1, size = sizeof(struct proxy_unit) + path_size;
    struct proxy *proxy = calloc(1, sizeof *proxy + path_size);
    if (!proxy) return false;
    proxy->unit = describe_skeleton(skeleton, size);
    memcpy(proxy->path, path, path_size);
    const struct elf_contents sections[] = {
        {".debug_info", reader_of(&proxy->unit, size)},
        {".debug_abbrev", reader_of(proxy_abbreviations, sizeof proxy_abbreviations)},
        {".debug_addr", split->skeletons->addresses},
        {".debug_ranges", split->skeletons->ranges},
    };
    proxy->elf = elf_build_in_place(sections, COUNT_OF(sections));
    if (proxy->elf) proxy->dwarf = dwarf_begin_elf(proxy->elf, DWARF_C_READ, NULL);
    Dwarf_CU *cu;
    if (dwarf_get_units(proxy->dwarf, NULL, &cu, NULL, NULL, NULL, unit) == 0 && unit->addr &&
        ARRAY_PUSH(&split->proxies, proxy))
        return true;
    close_proxy(proxy);
    return false;
}

// Takes `fd`, which may be -1.
static bool find_in_memory(struct split_dwarf *split, Dwarf_Die *skeleton, int fd, Dwarf_Die *unit) {
    if (fd < 0) return false;
    char path[sizeof "/proc/self/fd/2147483647"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    bool is_found = find_by_proxy(split, skeleton, path, unit);
    close(fd);
    return is_found;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct elf_contents *)a)->name, ((const struct elf_contents *)b)->name);
}

// libdw reads one section of each name, but GCC gives each unit of a type its own. And libdw passes over the
// split sections of an object file, where Clang's -gsplit-dwarf=single leaves them. Returns a descriptor of a
// file in memory that has just those sections, joined; or -1.
static int repack(const char *path) {
    struct elf_file file;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || elf_file_open(&file, fd, path)) return -1;
    ARRAY(struct elf_contents) sections = {0};
    struct section_memory memory = {0};
    bool succeeded = !sections_load(&memory, &file, (struct section_options){0});
    for (struct elf_section section = {0}; succeeded && elf_file_next_section(&file, &section);) {
        if (fnmatch(".debug_*.dwo", section.name, 0) != 0) continue;
        struct elf_contents contents = {section.name, elf_data_reader(elf_getdata(section.scn, NULL))};
        succeeded = ARRAY_PUSH(&sections, contents);
    }
    ARRAY_SORT(&sections, compare_names);
    fd = succeeded ? elf_build_file(sections.items, sections.count) : -1;
    free(sections.items);
    section_memory_deinit(&memory);
    elf_file_close(&file);
    return fd;
}

static void open_package(struct split_dwarf *split) {
    split->has_sought_package = true;
    if (!debug_file_open_package(split->search, split->binary_path, &split->package)) return;
    if (sections_load(&split->package_contents, &split->package, (struct section_options){0}))
        elf_file_close(&split->package);
    elf_file_release(&split->package);
}

static bool find_in_package(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit) {
    if (!split->has_sought_package) open_package(split);
    int fd = split->package.elf ? dwarf_package_extract(&split->package, unit_id(skeleton)) : -1;
    return find_in_memory(split, skeleton, fd, unit);
}

// `directory` may be relative to the binary's own, or NULL for that.
static bool find_in(struct split_dwarf *split, Dwarf_Die *skeleton, const char *directory, const char *name,
                    Dwarf_Die *unit) {
    const char *binary = split->binary_path;
    if (!directory || name[0] == '/') directory = "";
    int length = directory[0] == '/' || name[0] == '/' ? 0 : basename(binary) - binary;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s/%s", length, binary, directory, name);
    return find_by_proxy(split, skeleton, path, unit) || find_in_memory(split, skeleton, repack(path), unit);
}

// libdw maps the file, so a build that overwrites it while the program runs would end the server with SIGBUS.
static void replace_mapping_by_copy(struct split_dwarf *split, Dwarf *dwarf) {
    size_t size;
    char *mapped = dwarf == split->last_copied ? NULL : elf_rawfile(dwarf_getelf(dwarf), &size);
    split->last_copied = dwarf;
    if (!mapped || (uintptr_t)mapped % getpagesize()) return;
    char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) return;
    memcpy(copy, mapped, size);
    if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, mapped) == MAP_FAILED) munmap(copy, size);
}

bool split_dwarf_find(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *name = split_dwarf_name(skeleton), *extra_path = split->search->extra_path;
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    bool is_found =
        (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, unit, NULL, NULL, NULL) == 0 && unit->addr) ||
        find_in_package(split, skeleton, unit) || find_in(split, skeleton, directory, name, unit) ||
        find_in(split, skeleton, NULL, name, unit) || find_in(split, skeleton, NULL, basename(name), unit) ||
        (extra_path && (find_in(split, skeleton, extra_path, name, unit) ||
                        find_in(split, skeleton, extra_path, basename(name), unit)));
    if (is_found)
        replace_mapping_by_copy(split, dwarf_cu_getdwarf(unit->cu));
    else
        split->missing = name;
    return is_found;
}

void split_dwarf_close(struct split_dwarf *split) {
    for (size_t i = 0; i < split->proxies.count; i++) close_proxy(split->proxies.items[i]);
    free(split->proxies.items);
    elf_file_close(&split->package);
    section_memory_deinit(&split->package_contents);
}
