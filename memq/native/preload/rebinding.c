#include "memq/native/preload/rebinding.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "memq/native/preload/libraries.h"
#include "memq/native/preload/vendors.h"

enum { MAX_BINDINGS = 512 };

// Sorted by name.
static struct binding {
    const char *name;
    void *original, *wrapper;
} bindings[MAX_BINDINGS];
static size_t binding_count;

struct dynamic {
    uint64_t values[DT_NUM];
    struct span protected;  // after relocation
};

// The loader adds the bias to the addresses in a dynamic section, unless that is read-only.
static struct dynamic read_dynamic(const struct dl_phdr_info *library) {
    struct dynamic dynamic = {0};
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++) {
        uint64_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO)
            dynamic.protected = (struct span){round_down(start, CHANNEL_PAGE),
                                              round_down(start + segment->p_memsz, CHANNEL_PAGE)};
        if (segment->p_type != PT_DYNAMIC || !(segment->p_flags & PF_W)) continue;
        for (const Elf64_Dyn *entry = (const Elf64_Dyn *)start; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag >= 0 && entry->d_tag < DT_NUM) dynamic.values[entry->d_tag] = entry->d_un.d_val;
    }
    return dynamic;
}

static void add_binding(struct binding binding) {
    if (!binding.wrapper || binding_count == MAX_BINDINGS) return;
    struct binding *place = &bindings[binding_count++];
    for (; place > bindings && strcmp(place[-1].name, binding.name) > 0; place--) *place = place[-1];
    *place = binding;
}

// The first symbol that is not one: another table follows, and its first word is no offset of a name.
static const Elf64_Sym *end_of_symbols(const struct dynamic *dynamic) {
    const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic->values[DT_SYMTAB];
    while (span_has(libraries.allocator, (uint64_t)(symbol + 1)) &&
           (uint64_t)symbol != dynamic->values[DT_STRTAB] && symbol->st_name < dynamic->values[DT_STRSZ])
        symbol++;
    return symbol;
}

// Asking dlsym for a name that is not there would allocate a message, and so start the allocator before its
// time. The first pass finds the functions by name, and the second their aliases.
static int find_functions(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    struct dynamic dynamic = read_dynamic(library);
    if (!dynamic.values[DT_SYMTAB] || !span_has(libraries.allocator, dynamic.values[DT_SYMTAB])) return 0;
    const Elf64_Sym *end = end_of_symbols(&dynamic);
    for (int pass = 0; pass < 2; pass++)
        for (const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic.values[DT_SYMTAB]; symbol < end; symbol++) {
            if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
                symbol->st_other != STV_DEFAULT)
                continue;
            void *address = (void *)(library->dlpi_addr + symbol->st_value);
            const char *name = (const char *)dynamic.values[DT_STRTAB] + symbol->st_name;
            void *wrapper = vendors_adopt(name, address);
            if (pass)
                add_binding((struct binding){name, address, wrapper ? wrapper : vendors_wrapper_of(address)});
        }
    return 1;
}

// A name that the program or this library defines does not lead to the allocator.
void rebinding_init(void) {
    dl_iterate_phdr(find_functions, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < binding_count; i++)
        if (dlsym(RTLD_DEFAULT, bindings[i].name) == bindings[i].original) bindings[kept++] = bindings[i];
    binding_count = kept;
}

static int compare_with_binding(const void *name, const void *binding) {
    return strcmp(name, ((const struct binding *)binding)->name);
}

// An entry that is bound lazily still leads into its own library's PLT.
static void rebind_table(const struct dl_phdr_info *library, const struct dynamic *dynamic, int table,
                         int size) {
    const Elf64_Rela *each = (const Elf64_Rela *)dynamic->values[table];
    for (size_t left = each ? dynamic->values[size] / sizeof *each : 0; left; left--, each++) {
        if (!arch_fills_got_entry(ELF64_R_TYPE(each->r_info))) continue;
        const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic->values[DT_SYMTAB] + ELF64_R_SYM(each->r_info);
        const struct binding *binding =
            bsearch((const char *)dynamic->values[DT_STRTAB] + symbol->st_name, bindings, binding_count,
                    sizeof *bindings, compare_with_binding);
        void **entry = (void **)(library->dlpi_addr + each->r_offset);
        bool is_protected = span_has(dynamic->protected, (uint64_t)entry);
        if (!binding || (*entry != binding->original && (is_protected || table != DT_JMPREL))) continue;
        uint64_t page = round_down((uint64_t)entry, CHANNEL_PAGE);
        if (is_protected && system_call(mprotect, page, CHANNEL_PAGE, PROT_READ | PROT_WRITE) != 0) continue;
        __atomic_store_n(entry, binding->wrapper, __ATOMIC_RELAXED);
        if (is_protected) system_call(mprotect, page, CHANNEL_PAGE, PROT_READ);
    }
}

void rebinding_apply(const struct dl_phdr_info *library) {
    struct dynamic dynamic = read_dynamic(library);
    uint64_t symbols = dynamic.values[DT_SYMTAB];
    if (!symbols || span_has(libraries.allocator, symbols) || span_has(libraries.own, symbols)) return;
    rebind_table(library, &dynamic, DT_JMPREL, DT_PLTRELSZ);
    rebind_table(library, &dynamic, DT_RELA, DT_RELASZ);
}
