#include "memq/native/preload/vendors.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "memq/native/preload/blocks.h"
#include "memq/native/preload/libraries.h"
#include "memq/recording/code/allocator_functions.h"

#define VENDOR_FUNCTIONS(X) CXX_OPERATORS(X) JEMALLOC_FUNCTIONS(X) TCMALLOC_FUNCTIONS(X) MIMALLOC_FUNCTIONS(X)

enum { MAX_ARGUMENTS = 6 };
typedef uint64_t any_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static any_function *originals[ALLOCATOR_COUNT];

struct arguments {
    uint64_t size;
    void *block, **result;
    bool copies_text;
};

static struct arguments read_arguments(const struct allocator_function *function, const uint64_t *values) {
    struct arguments read = {0};
    uint64_t count = 1;
    for (const char *letter = function->arguments; *letter; letter++, values++) {
        if (*letter == 's') read.size = *values;
        if (*letter == 'n') count = *values;
        if (*letter == 'p') read.block = (void *)*values;
        if (*letter == 'r') read.result = (void **)*values;
        read.copies_text |= *letter == 't';
    }
    read.size *= count;
    if (function->traits & WHOLE_PAGES) read.size = round_up(read.size, CHANNEL_PAGE);
    return read;
}

static uint64_t call_original(enum allocator_id id, const uint64_t *values) {
    return originals[id](values[0], values[1], values[2], values[3], values[4], values[5]);
}

// An operator may run the program's new-handler, or throw, so it is called outside. If it then goes through
// malloc, that has recorded the block.
static uint64_t allocate(enum allocator_id id, const uint64_t *values, struct arguments read,
                         const struct call *call) {
    self.latest_block = 0;
    uint64_t result = call_original(id, values);
    const char *block = !read.result ? (void *)result : (int)result ? NULL : *read.result;
    if (!block || self.latest_block == (uint64_t)block || !entry_enter()) return result;
    blocks_allocated(block, read.copies_text ? strlen(block) + 1 : read.size, call);
    entry_leave();
    return result;
}

static uint64_t change(enum allocator_id id, const uint64_t *values, struct arguments read,
                       const struct call *call) {
    const struct allocator_function *function = &allocator_functions[id];
    struct move move = blocks_moving(read.block, read.size);
    uint64_t result = call_original(id, values);
    bool is_resize = function->operation == OP_RESIZE;
    if (is_resize ? result >= read.size : result || function->traits & FREES_ON_FAILURE)
        blocks_moved(move, is_resize ? read.block : (void *)result, read.size, call);
    else
        blocks_not_moved(move);
    return result;
}

static bool note_destroyed(const void *heap, const void *area, void *block, size_t size, void *unused) {
    (void)heap, (void)area, (void)size, (void)unused;
    if (block) blocks_freeing(block);
    return true;
}

static bool (*visit_blocks)(uint64_t heap, bool all, __typeof__(note_destroyed) *visitor, void *argument);

static uint64_t handle(enum allocator_id id, const uint64_t *values, const struct call *call) {
    enum allocator_operation operation = allocator_functions[id].operation;
    struct arguments read = read_arguments(&allocator_functions[id], values);
    if (operation == OP_ALLOCATE || (operation == OP_REALLOCATE && !read.block))
        return allocate(id, values, read, call);
    if (!entry_enter()) return call_original(id, values);
    if (operation == OP_DESTROY_HEAP && visit_blocks && values[0])
        visit_blocks(values[0], true, note_destroyed, NULL);
    if (operation == OP_FREE && read.block) blocks_freeing(read.block);
    uint64_t result =
        operation == OP_FREE || !read.block ? call_original(id, values) : change(id, values, read, call);
    entry_leave();
    return result;
}

// Each has a local symbol with the function's own name, which stacks then show.
#define WRAPPER(symbol, operation, arguments, traits)                                                        \
    static any_function wrapper_##symbol __asm__(#symbol);                                                   \
    static uint64_t wrapper_##symbol(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,             \
                                     uint64_t f) {                                                           \
        return handle(ALLOCATOR_##symbol, (uint64_t[MAX_ARGUMENTS]){a, b, c, d, e, f},                       \
                      CALL_OF(wrapper_##symbol));                                                            \
    }
VENDOR_FUNCTIONS(WRAPPER)

#define LISTED(symbol, operation, arguments, traits) [ALLOCATOR_##symbol] = wrapper_##symbol,
static any_function *const wrappers[ALLOCATOR_COUNT] = {VENDOR_FUNCTIONS(LISTED)};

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

// A failed lookup allocates its message, which would start the allocator before its time, and leave that for
// dlerror. So each is made in the allocator's own table of symbols first, which its strings follow.
static int find_originals(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    struct dynamic dynamic = read_dynamic(library);
    if (!span_has(libraries.allocator, dynamic.values[DT_SYMTAB])) return 0;
    const char *strings = (const char *)dynamic.values[DT_STRTAB];
    const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic.values[DT_SYMTAB];
    for (; span_has(libraries.allocator, (uint64_t)(symbol + 1)) && (const char *)symbol != strings &&
           symbol->st_name < dynamic.values[DT_STRSZ];
         symbol++) {
        void *address = (void *)(library->dlpi_addr + symbol->st_value);
        const char *name = strings + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
        if (!strcmp(name, "mi_heap_visit_blocks")) visit_blocks = address;
        for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++) {
            enum allocator_operation operation = allocator_functions[id].operation;
            if (wrappers[id] && (operation <= OP_EXPAND || operation == OP_DESTROY_HEAP) &&
                !strcmp(name, allocator_functions[id].symbol))
                originals[id] = address;
        }
    }
    return 1;
}

// A function that the program itself defines is not the allocator's.
void vendors_init(void) {
    dl_iterate_phdr(find_originals, NULL);
    for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++)
        if (originals[id] && dlsym(RTLD_DEFAULT, allocator_functions[id].symbol) != (void *)originals[id])
            originals[id] = NULL;
}

static enum allocator_id function_named(const char *name) {
    if (name[0] == '_' && !(name[1] == 'Z' && (name[2] == 'n' || name[2] == 'd'))) return ALLOCATOR_NONE;
    for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++)
        if (originals[id] && *name == *allocator_functions[id].symbol &&
            !strcmp(name, allocator_functions[id].symbol))
            return id;
    return ALLOCATOR_NONE;
}

// An entry that is bound lazily still leads into its own library's PLT.
static void rebind_table(const struct dl_phdr_info *library, const struct dynamic *dynamic, int table,
                         int size) {
    const Elf64_Rela *each = (const Elf64_Rela *)dynamic->values[table];
    for (size_t left = dynamic->values[size] / sizeof *each; left; left--, each++) {
        if (!arch_fills_got_entry(ELF64_R_TYPE(each->r_info))) continue;
        const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic->values[DT_SYMTAB] + ELF64_R_SYM(each->r_info);
        enum allocator_id id = function_named((const char *)dynamic->values[DT_STRTAB] + symbol->st_name);
        any_function **entry = (any_function **)(library->dlpi_addr + each->r_offset);
        bool is_protected = span_has(dynamic->protected, (uint64_t)entry);
        if (!id || *entry == wrappers[id] ||
            (*entry != originals[id] && (is_protected || table != DT_JMPREL)))
            continue;
        uint64_t page = round_down((uint64_t)entry, CHANNEL_PAGE);
        if (is_protected && system_call(mprotect, page, CHANNEL_PAGE, PROT_READ | PROT_WRITE) != 0) continue;
        __atomic_store_n(entry, wrappers[id], __ATOMIC_RELAXED);
        if (is_protected) system_call(mprotect, page, CHANNEL_PAGE, PROT_READ);
    }
}

void vendors_rebind(const struct dl_phdr_info *library) {
    struct dynamic dynamic = read_dynamic(library);
    if (span_has(libraries.allocator, dynamic.values[DT_SYMTAB]) ||
        span_has(libraries.own, dynamic.values[DT_SYMTAB]))
        return;
    rebind_table(library, &dynamic, DT_JMPREL, DT_PLTRELSZ);
    rebind_table(library, &dynamic, DT_RELA, DT_RELASZ);
}
