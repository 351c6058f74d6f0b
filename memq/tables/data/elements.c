#include "memq/tables/data/elements.h"

#include <limits.h>
#include <stdio.h>

#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/sites.h"
#include "memq/symbols/types/values.h"
#include "memq/tables/base/analyses.h"
#include "memq/tables/names/binaries.h"

// Types are read only once somebody asks for them.
static struct binary *typed_binary(uint32_t module) {
    struct binary *binary = binaries_of(module);
    if (binary) data_enable(binary);
    return binary;
}

// The modules on the site's stack come first, since another may have a type of the same name.
const struct data_type *elements_named_type(uint32_t site, const char *name) {
    const struct stack *stack = &STACKS[SITES[site].stack];
    const struct data_type *type = NULL;
    for (uint32_t i = 0; !type && i < stack->depth + MODULE_COUNT; i++) {
        struct binary *binary = typed_binary(
            i < stack->depth ? FUNCTIONS[LOCATIONS[stack->locations[i]].function].module : i - stack->depth);
        if (binary) type = data_type_named(binary, name);
    }
    return type;
}

static bool is_whole_number(uint64_t size, const struct site_elements *elements) {
    return size <= elements->start || (size - elements->start) % elements->type->size == 0;
}

// A struct with text behind it has blocks of many sizes, and some are a multiple of its own by chance.
static bool holds_arrays(const struct site *site, const struct site_elements *elements) {
    const struct map_entry *sizes = map_entries(&site->sizes);
    for (uint64_t i = 0; i < map_capacity(&site->sizes); i++)
        if (sizes[i].key && !(sizes[i].key & SIZE_KEY_BUCKET) &&
            !is_whole_number(size_key_min(sizes[i].key), elements))
            return false;
    return is_whole_number(site->min_size, elements) && is_whole_number(site->max_size, elements);
}

struct site_elements elements_of_site(uint32_t site) {
    struct data_block block = {0};
    binaries_lock();
    for (enum analysis id = 0; !block.type && id < ANALYSIS_COUNT; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->site_block)
            listed_analyses[id].part->site_block(site, &block);
    if (SITES[site].type) block.type = elements_named_type(site, SITES[site].type);
    binaries_unlock();
    struct site_elements elements = {.type = block.type, .start = block.start};
    elements.is_array =
        block.type && !block.is_node && !block.type->is_open && holds_arrays(&SITES[site], &elements);
    return elements;
}

struct element_run elements_in_block(const struct site_elements *elements, const struct object *block) {
    struct wrapping wrapping = object_wrapping(block);
    uint64_t start = object_address(block) + wrapping.header + elements->start,
             end = block->end - wrapping.trailer;
    if (!elements->type || start >= end) return (struct element_run){start, 0};
    if (elements->is_array) return (struct element_run){start, (end - start) / elements->type->size};
    // A flexible array may start within the struct's own padding.
    return (struct element_run){start, elements->type->is_open || end - start >= elements->type->size};
}

bool module_is_loaded(uint32_t module) {
    const struct object *segment = address_map_find(OBJECT_GLOBAL, MODULES[module].end - 1);
    if (!segment) segment = address_map_find(OBJECT_GLOBAL, MODULES[module].start);
    const struct extras *extras = segment ? object_find_extras(segment) : NULL;
    return extras && extras->name == MODULES[module].path;
}

bool elements_visit_globals(bool (*visit)(void *context, const struct data_variable *variable,
                                          uint64_t address),
                            void *context) {
    bool goes_on = true;
    binaries_lock();
    for (uint32_t module = 1; goes_on && module < MODULE_COUNT; module++) {
        struct binary *binary = typed_binary(module);
        const struct data_variable *variables = NULL;
        size_t count = binary && data_has_types(binary) && module_is_loaded(module)
                           ? data_statics(binary, &variables)
                           : 0;
        for (size_t i = 0; goes_on && i < count; i++)
            if (variables[i].kind == VARIABLE_GLOBAL && variables[i].element)
                goes_on = visit(context, &variables[i], variables[i].address + MODULES[module].bias);
    }
    binaries_unlock();
    return goes_on;
}

bool elements_are_inferred(void) {
    for (enum analysis id = 0; id < ANALYSIS_COUNT; id++)
        if (analysis_is_on(id) && listed_analyses[id].part->site_block) return true;
    return false;
}

static bool is_of_other_type(void *type, const struct data_variable *variable, uint64_t address) {
    (void)address;
    return !data_types_are_alike(type, variable->element);
}

bool elements_have_type(const struct data_type *type) {
    for (uint32_t site = 1; site < SITE_COUNT; site++)
        if (data_types_are_alike(type, elements_of_site(site).type)) return true;
    return !elements_visit_globals(is_of_other_type, (void *)type);
}

struct type_search {
    const char *name;
    const struct data_type *found, *rival;
};

static const char *file_of(const struct data_type *type) { return type->file ? basename(type->file) : "?"; }

// `struct node at list.c:12` tells types of one name apart.
static bool is_called(const struct data_type *type, const char *name) {
    const char *own = type_without_keyword(type->name), *given = type_without_keyword(name);
    size_t length = strlen(own);
    if (strncmp(own, given, length) != 0) return false;
    char place[NAME_MAX + 32];
    snprintf(place, sizeof place, " at %s:%u", file_of(type), type->line);
    return !given[length] || !strcmp(given + length, place);
}

static void consider(struct type_search *search, const struct data_type *type) {
    if (!search->found) search->found = type;
    if (type && !data_types_are_alike(search->found, type)) search->rival = type;
}

static bool consider_global(void *context, const struct data_variable *variable, uint64_t address) {
    (void)address;
    struct type_search *search = context;
    if (is_called(variable->element, search->name)) consider(search, variable->element);
    return true;
}

const struct data_type *elements_find_type(const char *name, struct picoql_error *error) {
    struct type_search search = {.name = name};
    for (uint32_t site = 1; site < SITE_COUNT; site++) {
        const struct data_type *type = elements_of_site(site).type;
        if (type && (is_called(type, name) || (SITES[site].type && !strcmp(SITES[site].type, name))))
            consider(&search, type);
    }
    elements_visit_globals(consider_global, &search);
    binaries_lock();
    for (uint32_t module = 1; !search.found && module < MODULE_COUNT; module++)
        if (typed_binary(module)) search.found = data_type_named(binaries_of(module), name);
    binaries_unlock();
    if (!search.found)
        picoql_fail(error, PICOQL_ERROR_UNAVAILABLE,
                    "the debug info has no type `%s`; spell it as `sites.type` does, and build with -g",
                    name);
    else if (search.rival)
        picoql_fail(error, PICOQL_ERROR_FAILED,
                    "several types are called `%s`; say `%s at %s:%u` or `%s at %s:%u`", name,
                    search.found->name, file_of(search.found), search.found->line, search.rival->name,
                    file_of(search.rival), search.rival->line);
    return search.rival ? NULL : search.found;
}
