#include "memq/analyses/errors/frees.h"

#include "memq/analyses/errors/blocks.h"
#include "memq/analyses/errors/report.h"
#include "memq/profile/heap.h"

enum family { FAMILY_UNKNOWN, FAMILY_MALLOC, FAMILY_NEW, FAMILY_NEW_ARRAY };

static bool checks_families;
static struct map families;  // by function

// Such as "operator delete[](void*)" or "__builtin_vec_new".
static enum family family_named(const HChar *name) {
    if (!VG_(strstr)(name, "new") && !VG_(strstr)(name, "delete")) return FAMILY_MALLOC;
    return VG_(strstr)(name, "[]") || VG_(strstr)(name, "_vec_") ? FAMILY_NEW_ARRAY : FAMILY_NEW;
}

static enum family family_at(uint32_t location) {
    uint64_t *family = map_at(&families, LOCATIONS[location].function);
    if (unlikely(*family == FAMILY_UNKNOWN)) {
        const HChar *name = "";
        VG_(get_fnname)(VG_(current_DiEpoch)(), LOCATIONS[location].address, &name);
        *family = family_named(name);
    }
    return *family;
}

static void report(enum error_kind kind, uint64_t address, uint32_t location) {
    report_fault(&(struct fault){.kind = kind, .location = location, .address = address});
}

// A block's site tells which function made it, so no block need remember that.
static struct object *block_to_free(uint64_t address, uint32_t location) {
    struct object *block = heap_block_at(address);
    if (unlikely(!block)) {
        struct error_block freed = blocks_freed_at(address);
        report(freed.address == address ? ERROR_DOUBLE_FREE : ERROR_INVALID_FREE, address, location);
    } else if (checks_families &&
               family_at(location) != family_at(STACKS[SITES[block->origin].stack].locations[0])) {
        report(ERROR_MISMATCHED_FREE, address, location);
    }
    return block;
}

static uint64_t reallocate(uint64_t address, uint64_t size, uint64_t alignment, uint32_t location) {
    struct object *block = block_to_free(address, location);
    return block ? blocks_reallocate(block, size, alignment, location) : 0;
}

static void release(uint64_t address, uint32_t location) {
    struct object *block = block_to_free(address, location);
    if (block) blocks_free(block, location);
}

const struct allocator *frees_allocator(bool shows_mismatches) {
    static const struct allocator allocator = {blocks_allocate, reallocate, release};
    checks_families = shows_mismatches;
    return &allocator;
}
