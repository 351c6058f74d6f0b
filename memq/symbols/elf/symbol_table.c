#include "memq/symbols/elf/symbol_table.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_HIDDEN = 0x8000 };

static enum symbol_visibility visibility_of(const Elf64_Sym *entry, const char *version, bool is_hidden) {
    if (ELF64_ST_TYPE(entry->st_info) == STT_NOTYPE) return SYMBOL_LABEL;
    if (ELF64_ST_BIND(entry->st_info) == STB_LOCAL) return SYMBOL_LOCAL;
    return is_hidden || (version[0] == '@' && version[1] != '@') ? SYMBOL_OLD_VERSION : SYMBOL_EXPORTED;
}

static bool add_symbol(struct symbol_table *table, const Elf64_Sym *entry, const char *name, uint32_t file,
                       bool is_hidden) {
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS) return true;
    const char *version = strchrnul(name, '@');
    if (version == name) return true;
    bool is_local = ELF64_ST_BIND(entry->st_info) == STB_LOCAL;
    struct symbol symbol = {.address = entry->st_value,
                            .size = entry->st_size,
                            .name = name,
                            .length = version - name,
                            .file = is_local ? file : 0,
                            .visibility = visibility_of(entry, version, is_hidden),
                            .is_weak = ELF64_ST_BIND(entry->st_info) == STB_WEAK};
    switch (ELF64_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC: return ARRAY_PUSH(&table->code, symbol);
    case STT_NOTYPE: return is_local || ARRAY_PUSH(&table->code, symbol);  // assembly often omits .type
    case STT_OBJECT: return symbol.size == 0 || ARRAY_PUSH(&table->data, symbol);
    case STT_TLS: return symbol.size == 0 || ARRAY_PUSH(&table->tls, symbol);
    default: return true;
    }
}

static bool is_hidden_version(const Elf_Data *versions, size_t index) {
    return versions && index < versions->d_size / sizeof(Elf64_Versym) &&
           (((const Elf64_Versym *)versions->d_buf)[index] & VERSION_HIDDEN);
}

static bool add_section(struct symbol_table *table, Elf *elf, const struct elf_section *section,
                        const Elf_Data *versions) {
    Elf_Data *entries = elf_getdata(section->scn, NULL);
    uint32_t source_file = 0;
    Elf64_Sym entry;
    for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
        const char *name = elf_strptr(elf, section->header.sh_link, entry.st_name);
        if (!name) continue;
        // GNU ld lists the hidden globals, which it made local, under a file with no name.
        if (ELF64_ST_TYPE(entry.st_info) == STT_FILE) source_file = name[0] ? i : 0;
        if (!add_symbol(table, &entry, name, source_file, is_hidden_version(versions, i))) return false;
    }
    return true;
}

static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                        const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)checksum, (void)found;
    return -1;
}

// MiniDebugInfo is a compressed ELF file in a section, with the symbols that .dynsym lacks. libdwfl unpacks
// it into memory, and tells of each symbol which file it is from.
static bool add_mini_debug_info(struct symbol_table *table, const struct elf_file *binary) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_file};
    struct elf_section section;
    if (!elf_file_find_section(binary, ".gnu_debugdata", &section)) return true;
    if (!(table->session = dwfl_begin(&callbacks))) return false;
    int fd = fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);
    Dwfl_Module *module =
        fd < 0 ? NULL : dwfl_report_elf(table->session, binary->path, binary->path, fd, 0, true);
    if (!module && fd >= 0) close(fd);
    Elf *outer = dwfl_module_getelf(module, &(Dwarf_Addr){0}), *elf = outer;
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count && elf == outer; i++)
        dwfl_module_getsym_info(module, i, &(GElf_Sym){0}, &(GElf_Addr){0}, NULL, &elf, NULL);
    for (section.scn = NULL; elf != outer && (section.scn = elf_nextscn(elf, section.scn));)
        if (gelf_getshdr(section.scn, &section.header) && section.header.sh_type == SHT_SYMTAB)
            return add_section(table, elf, &section, NULL);
    return true;
}

static int compare_aliases(const struct symbol *a, const struct symbol *b) {
    int order = compare_numbers(a->visibility, b->visibility);
    if (!order) order = compare_numbers(strspn(a->name, "_"), strspn(b->name, "_"));
    if (!order) order = compare_numbers(a->is_weak, b->is_weak);
    if (!order) order = compare_numbers(a->length, b->length);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_code(const void *a, const void *b) {
    int order = compare_addresses(a, b);
    return order ? order : compare_aliases(a, b);
}

static int compare_data(const void *a, const void *b) {
    const struct symbol *left = a, *right = b;
    int order = compare_addresses(a, b);
    if (!order) order = compare_numbers(right->size, left->size);
    return order ? order : compare_aliases(a, b);
}

bool symbol_table_init(struct symbol_table *table, const struct elf_file *binary,
                       const struct elf_file *debug) {
    *table = (struct symbol_table){0};
    struct elf_section section;
    // Both are read, since a partial strip can leave a .symtab that lacks what .dynsym has.
    if (elf_file_find_section(binary, ".dynsym", &section) &&
        !add_section(table, binary->elf, &section, elf_file_data(binary, ".gnu.version")))
        return false;
    const struct elf_file *full = elf_file_find_section(debug, ".symtab", &section) ? debug : binary;
    if (elf_file_find_section(full, ".symtab", &section) ? !add_section(table, full->elf, &section, NULL)
                                                         : !add_mini_debug_info(table, binary))
        return false;
    ARRAY_SORT(&table->code, compare_code);
    return true;
}

void symbol_table_deinit(struct symbol_table *table) {
    free(table->code.items);
    free(table->data.items);
    free(table->tls.items);
    dwfl_end(table->session);
}

bool symbol_is_named(const struct symbol *symbol, const char *name) {
    return strncmp(symbol->name, name, symbol->length) == 0 && name[symbol->length] == '\0';
}

bool symbol_table_exports_function(const struct symbol_table *table, const char *name) {
    for (size_t i = 0; i < table->code.count; i++)
        if (table->code.items[i].visibility < SYMBOL_LOCAL && symbol_is_named(&table->code.items[i], name))
            return true;
    return false;
}

void symbol_table_sort_data(struct symbol_table *table) {
    if (table->is_data_sorted) return;
    ARRAY_SORT(&table->data, compare_data);
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < table->data.count; i++) {
        struct symbol symbol = table->data.items[i];
        if (symbol.address + symbol.size <= end) continue;
        end = symbol.address + symbol.size;
        table->data.items[kept++] = symbol;
    }
    table->data.count = kept;
    table->is_data_sorted = true;
}

const struct symbol *symbol_table_data_at(struct symbol_table *table, uint64_t address) {
    symbol_table_sort_data(table);
    const struct symbol *symbol = ARRAY_FLOOR(&table->data, address);
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
