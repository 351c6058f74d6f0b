#include "memq/tables/data/typed_memory.h"

#include "memq/recording/heap/sites.h"
#include "memq/tables/data/blocks.h"
#include "memq/tables/data/memory_reader.h"
#include "memq/tables/data/vectors.h"

static bool add_global(void *context, const struct data_variable *variable, uint64_t address) {
    struct typed_memory *memory = context;
    return ARRAY_PUSH(&memory->globals, (struct typed_global){address, variable->size, variable->element});
}

static bool build_memory(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct typed_memory *memory = data;
    if (!ARRAY_EXTEND(&memory->sites, SITE_COUNT) || !elements_visit_globals(add_global, memory))
        return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (SITES[id].allocs != SITES[id].frees) memory->sites.items[id] = elements_of_site(id);
    ARRAY_SORT(&memory->globals, compare_addresses);
    return true;
}

static void release_memory(void *data) {
    struct typed_memory *memory = data;
    free(memory->sites.items);
    free(memory->globals.items);
}

static struct derived derived_memory = DERIVED(struct typed_memory, build_memory, release_memory);

const struct typed_memory *typed_memory_get(const struct snapshot *snapshot, struct picoql_scan *scan) {
    if (snapshot->has_memory && (derived_is_ready(&derived_memory, snapshot) || memory_is_readable(snapshot)))
        return derived_get(&derived_memory, snapshot, scan);
    picoql_scan_fail(scan, NO_PROGRAM);
    return NULL;
}

bool typed_block_elements(const struct typed_memory *memory, const struct snapshot *snapshot,
                          struct picoql_scan *scan, const struct object *block, struct element_run *run) {
    const struct site_elements *elements = &memory->sites.items[block->site_id];
    *run = elements_in_block(elements, block);
    if (!elements->is_array || !site_holds_vectors(snapshot, block->site_id)) return true;
    const struct vectors *vectors = vectors_get(snapshot, scan);
    uint64_t used;
    if (vectors && vectors_used_bytes(vectors, block, &used))
        run->count = min_u64(run->count, used / elements->type->size);
    return vectors;
}

struct element_run typed_global_elements(const struct typed_global *global) {
    return (struct element_run){global->address,
                                global->type->is_open ? 1 : global->size / global->type->size};
}

bool typed_element_is_set(const struct site_elements *elements, const struct object *block,
                          uint64_t address) {
    uint64_t size = elements->type->size;
    return !elements->is_array || block->size - elements->start < 2 * size ||
           address - object_address(block) < object_zeroed_bytes(block) ||
           count_written_bytes(block, address, address + size);
}
