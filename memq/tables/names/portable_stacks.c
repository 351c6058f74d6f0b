#include "memq/tables/names/portable_stacks.h"

#include "memq/recording/code/interpreted.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/interpreter_builds.h"
#include "memq/tables/names/names.h"

struct call {
    struct binary_function callee;  // has no name unless the call is direct, and within its module
    uint32_t latest_turn;           // in which a stack had it
    bool is_known;
};

static ARRAY(struct call) calls;  // by location

static bool find_callee(uint32_t id) {
    uint32_t module = FUNCTIONS[LOCATIONS[id].function].module;
    struct binary *binary =
        is_interpreted(&LOCATIONS[id]) || interpreter_owns_module(module) ? NULL : binaries_of(module);
    binaries_lock();
    const struct binary_range *range =
        binary && !binary_info(binary)->is_runtime
            ? binary_call_target(binary, LOCATIONS[id].address - MODULES[module].bias)
            : NULL;
    calls.items[id].is_known = !range || binary_function(binary, range->function, &calls.items[id].callee);
    binaries_unlock();
    return calls.items[id].is_known;
}

// The Valgrind tool leaves the frames of Python's importer out. Both recorders know which allocator function
// the program called, and an interpreter's own frames only show that it is one.
static bool is_portable(const struct location *location) {
    const struct function *function = &FUNCTIONS[location->function];
    if (is_interpreted(location)) return !function->source->is_importer;
    return !location->is_jump || function->allocator.id || interpreter_owns_module(function->module);
}

bool portable_stack(const struct stack *stack, struct stack *portable) {
    static ARRAY(uint32_t) kept;
    static uint32_t turn;
    if (!ARRAY_EXTEND(&calls, names.locations.count) || !ARRAY_EXTEND(&kept, stack->depth + 1)) return false;
    uint32_t *end = kept.items + stack->depth, *first = end;
    turn++;
    for (uint32_t depth = stack->depth; depth-- > 0;) {
        uint32_t id = stack->locations[depth];
        struct call *call = &calls.items[id];
        if (depth && (call->latest_turn == turn || !is_portable(&LOCATIONS[id]))) continue;
        if (!call->is_known && !find_callee(id)) return false;
        call->latest_turn = turn;
        *--first = id;
    }
    *portable = *stack;
    portable->locations = first;
    portable->depth = end - first;
    return true;
}

const struct binary_function *portable_stack_hidden_callee(const struct stack *portable, uint32_t depth) {
    const struct location *call = &LOCATIONS[portable->locations[depth]];
    const struct binary_function *callee = &calls.items[portable->locations[depth]].callee;
    uint64_t entry = callee->entry + MODULES[FUNCTIONS[call->function].module].bias;
    return callee->name && FUNCTIONS[LOCATIONS[portable->locations[depth - 1]].function].address != entry
               ? callee
               : NULL;
}
