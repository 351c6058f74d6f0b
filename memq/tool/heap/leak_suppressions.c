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

static ExeContext *if_matched(int kind, struct memcheck_stack stack) {
    static const struct error_class leak = {.is_matched = is_matched};
    ExeContext *where = error_manager_context(stack);
    return error_manager_suppresses(&leak, &kind, where) ? where : NULL;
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
ExeContext *leak_suppressions_match(uint32_t id, int kind) {
    const struct stack *stack = &STACKS[id];
    ExeContext *where = if_matched(kind, (struct memcheck_stack){.id = id});
    for (uint32_t depth = 1; !where && allocator_at(stack, depth); depth++)
        where = if_matched(kind, (struct memcheck_stack){.id = id, .skipped = depth});
    uint64_t stand_in = interception_stub(stand_in_for(allocator_at(stack, 0)));
    for (uint32_t skipped = 0; !where && stand_in && skipped <= 1; skipped++)
        where =
            if_matched(kind, (struct memcheck_stack){.id = id, .skipped = skipped, .innermost = stand_in});
    return where;
}

static uint8_t suppressed_leaks(uint32_t stack) {
    uint8_t kinds = 0;
    for (int kind = 0; kind < LOST_KINDS; kind++)
        if (leak_suppressions_match(stack, kind)) kinds |= 1 << kind;
    return kinds;
}

void leak_suppressions_init(void) {
    if (!options_were_given("--suppressions=*")) return;
    error_manager_read_suppressions();
    heap_hooks.suppressed_leaks = suppressed_leaks;
}
