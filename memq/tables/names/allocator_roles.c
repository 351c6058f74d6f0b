#include "memq/tables/names/allocator_roles.h"

#include <stdlib.h>

#include "memq/common/array.h"

// What a module's symbols say.
struct survey {
    uint64_t plain[ALLOCATOR_COUNT];     // the address of each function under its own name, or 0
    uint64_t prefixed[ALLOCATOR_COUNT];  // and under jemalloc's prefix, as in je_malloc
    struct function_symbol prefix;       // its name is NULL without jemalloc
    bool has_jemalloc_operators;
};

static int compare_with_function(const void *key, const void *id) {
    const struct function_symbol *symbol = key;
    const char *name = allocator_functions[*(const uint8_t *)id].symbol;
    int order = strncmp(symbol->name, name, symbol->length);
    return order ? order : -(name[symbol->length] != '\0');
}

static int compare_functions(const void *a, const void *b) {
    return strcmp(allocator_functions[*(const uint8_t *)a].symbol,
                  allocator_functions[*(const uint8_t *)b].symbol);
}

static void note(uint64_t *addresses, const uint8_t *by_name, struct function_symbol symbol) {
    const uint8_t *id = bsearch(&symbol, by_name, ALLOCATOR_COUNT - 1, 1, compare_with_function);
    if (id && !addresses[*id]) addresses[*id] = symbol.address;
}

static bool ends_with(const struct function_symbol *symbol, const char *end) {
    size_t length = strlen(end);
    return symbol->length >= length && !memcmp(symbol->name + symbol->length - length, end, length);
}

// A local function may have been inlined into some of its callers, and then cannot be replaced.
static void survey_symbols(const struct binary *binary, struct survey *survey) {
    static const char jemalloc_only[] = "mallctlnametomib";
    uint8_t by_name[ALLOCATOR_COUNT - 1];
    for (size_t i = 0; i < sizeof by_name; i++) by_name[i] = i + 1;
    qsort(by_name, sizeof by_name, 1, compare_functions);
    struct function_symbol symbol, *prefix = &survey->prefix;
    for (size_t i = 0; binary_function_symbol(binary, i, &symbol); i++) {
        survey->has_jemalloc_operators |= ends_with(&symbol, "9handleOOMmb");
        if (symbol.is_local && !binary_info(binary)->is_vgpreload) continue;
        note(survey->plain, by_name, symbol);
        if (ends_with(&symbol, jemalloc_only) && (!prefix->name || symbol.length == strlen(jemalloc_only)))
            *prefix = (struct function_symbol){.name = symbol.name,
                                               .length = symbol.length - strlen(jemalloc_only)};
    }
    for (size_t i = 0; prefix->length && binary_function_symbol(binary, i, &symbol); i++) {
        if (symbol.is_local || symbol.length <= prefix->length ||
            memcmp(symbol.name, prefix->name, prefix->length) != 0)
            continue;
        symbol.name += prefix->length;
        symbol.length -= prefix->length;
        note(survey->prefixed, by_name, symbol);
    }
}

// For a standard name: the library that has a name of its own at the same address.
static enum allocator_vendor vendor_of_alias(const uint64_t *plain, int standard, int tcmalloc,
                                             int mimalloc) {
    if (!plain[standard]) return VENDOR_PROGRAM;
    return plain[standard] == plain[tcmalloc]   ? VENDOR_TCMALLOC
           : plain[standard] == plain[mimalloc] ? VENDOR_MIMALLOC
                                                : VENDOR_PROGRAM;
}

// A program that links an allocator in may still have a malloc or operators of its own on top of it.
static enum allocator_vendor vendor_of(const struct binary_info *info, const struct survey *survey,
                                       enum allocator_id id) {
    const uint64_t *plain = survey->plain;
    bool is_jemalloc = survey->prefix.name && !survey->prefix.length;
    if (info->is_vgpreload) return VENDOR_STUB;
    if (info->is_runtime) return VENDOR_RUNTIME;
    if (id >= ALLOCATOR_mi_malloc) return plain[ALLOCATOR_mi_heap_malloc] ? VENDOR_MIMALLOC : VENDOR_PROGRAM;
    if (id >= ALLOCATOR_tc_malloc || (id == ALLOCATOR_nallocx && plain[ALLOCATOR_tc_malloc]))
        return plain[ALLOCATOR_malloc] == plain[ALLOCATOR_tc_malloc] ? VENDOR_TCMALLOC : VENDOR_PROGRAM;
    if (!(allocator_functions[id].traits & IS_OPERATOR))
        return is_jemalloc
                   ? VENDOR_JEMALLOC
                   : vendor_of_alias(plain, ALLOCATOR_malloc, ALLOCATOR_tc_malloc, ALLOCATOR_mi_malloc);
    if (survey->prefix.name && (survey->has_jemalloc_operators || (is_jemalloc && !info->has_interpreter)))
        return VENDOR_JEMALLOC;
    return vendor_of_alias(plain, ALLOCATOR__Znwm, ALLOCATOR_tc_new, ALLOCATOR_mi_new);
}

static void add(struct allocator_roles *roles, uint64_t address, enum allocator_id id,
                enum allocator_vendor vendor) {
    for (struct allocator_entry *entry = roles->entries; entry < roles->entries + roles->count; entry++) {
        if (entry->address != address) continue;
        unsigned difference = allocator_functions[entry->role.id].traits ^ allocator_functions[id].traits;
        entry->role.is_shared |= !!(difference & IS_OPERATOR);
        return;
    }
    if (roles->count == COUNT_OF(roles->entries)) return;
    roles->entries[roles->count++] = (struct allocator_entry){address, {.id = id, .vendor = vendor}};
    roles->has_library |= vendor >= VENDOR_JEMALLOC && vendor <= VENDOR_MIMALLOC;
}

// An older dynamic loader has a malloc for its own start, which nothing may replace.
void allocator_roles_find(const struct binary *binary, struct allocator_roles *roles) {
    const struct binary_info *info = binary_info(binary);
    *roles = (struct allocator_roles){0};
    if (info->is_static || (info->is_runtime && !strncmp(basename(info->path), "ld", 2))) return;
    struct survey survey = {0};
    survey_symbols(binary, &survey);
    for (enum allocator_id id = 1; id < ALLOCATOR_COUNT; id++) {
        if (survey.prefixed[id]) add(roles, survey.prefixed[id], id, VENDOR_JEMALLOC);
        if (survey.plain[id]) add(roles, survey.plain[id], id, vendor_of(info, &survey, id));
    }
}
