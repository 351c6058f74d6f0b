#include "memq/tool/heap/leak_suppressions.h"

#include "memq/recording/code/code.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/write/event.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/process/options.h"
#include "memq/tool/valgrind/error_manager.h"

enum { LOST_KINDS = 3 };

static bool is_matched(const void *kind, const struct suppression *suppression) {
    return suppression->leak_kinds & 1 << *(const int *)kind;
}

static uint8_t matched_kinds(struct memcheck_stack stack) {
    static const struct error_class leak = {.is_matched = is_matched};
    ExeContext *where = error_manager_context(stack);
    uint8_t kinds = 0;
    for (int kind = 0; kind < LOST_KINDS; kind++)
        kinds |= error_manager_suppresses(&leak, &kind, where) << kind;
    return kinds;
}

static enum allocator_id allocator_at(const struct stack *stack, uint32_t depth) {
    return depth < stack->depth ? FUNCTIONS[LOCATIONS[stack->locations[depth]].function].allocator.id
                                : ALLOCATOR_NONE;
}

// Some versions of Memcheck serve these through another function, and show that one in the stack.
static enum allocator_id stand_in_for(enum allocator_id id) {
    switch (id) {
    case ALLOCATOR_realloc: return ALLOCATOR_malloc;
    case ALLOCATOR_memalign: return ALLOCATOR_aligned_alloc;
    case ALLOCATOR_aligned_alloc:
    case ALLOCATOR_posix_memalign:
    case ALLOCATOR_valloc: return ALLOCATOR_memalign;
    default: return ALLOCATOR_NONE;
    }
}

// Memcheck replaces the program's own operator new too, so its entries may begin at any allocator on the
// stack.
static uint8_t suppressed_leaks(uint32_t id) {
    const struct stack *stack = &STACKS[id];
    uint8_t kinds = matched_kinds((struct memcheck_stack){.id = id});
    for (uint32_t depth = 1; allocator_at(stack, depth); depth++)
        kinds |= matched_kinds((struct memcheck_stack){.id = id, .skipped = depth});
    uint64_t stand_in = interception_stub(stand_in_for(allocator_at(stack, 0)));
    for (uint32_t skipped = 0; stand_in && skipped <= 1; skipped++)
        kinds |= matched_kinds((struct memcheck_stack){.id = id, .skipped = skipped, .innermost = stand_in});
    return kinds;
}

void leak_suppressions_init(void) {
    if (!options_were_given("--suppressions=*")) return;
    error_manager_read_suppressions();
    heap_hooks.suppressed_leaks = suppressed_leaks;
}
