#include "memq/analyses/errors/frees.h"

#include "memq/analyses/errors/blocks.h"
#include "memq/analyses/errors/report.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/code.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/sites.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/heap/heap.h"

static bool checks_families;

// Of the allocator functions that a stack begins with, the one that the program called.
static const struct function *called_allocator(const struct stack *stack) {
    const struct function *called = &FUNCTIONS[LOCATIONS[stack->locations[0]].function];
    for (uint32_t depth = 1; depth < stack->depth; depth++) {
        const struct function *caller = &FUNCTIONS[LOCATIONS[stack->locations[depth]].function];
        if (!caller->allocator.id) break;
        called = caller;
    }
    return called;
}

static unsigned family_of(const struct function *function) {
    return allocator_functions[function->allocator.id].traits & IS_OPERATOR;
}

// Where the compiler inlined one of the program's own operators, that looks like malloc or free. A block's
// site tells which function made it, so no block need remember that.
static bool is_mismatch(const struct object *block, uint32_t location) {
    const struct function *maker = called_allocator(&STACKS[SITES[block->site_id].stack]);
    const struct function *freer = &FUNCTIONS[LOCATIONS[location].function];
    bool may_be_inlined = interception_has_own_functions();
    if (may_be_inlined) freer = called_allocator(&STACKS[calls_backtrace(location)]);
    if (family_of(maker) == family_of(freer) || !interception_knows_families()) return false;
    return !may_be_inlined || (family_of(maker) && family_of(freer));
}

static void report(enum error_kind kind, uint64_t address, uint32_t location) {
    report_fault(&(struct fault){.kind = kind, .location = location, .address = address});
}

static struct object *block_to_free(uint64_t address, uint32_t location) {
    struct object *block = heap_block_at(address);
    if (unlikely(!block)) {
        struct error_block freed = blocks_freed_at(address);
        report(freed.address == address ? ERROR_DOUBLE_FREE : ERROR_INVALID_FREE, address, location);
    } else if (checks_families && is_mismatch(block, location)) {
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
