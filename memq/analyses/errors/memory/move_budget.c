#include "memq/analyses/errors/memory/move_budget.h"

#include "memq/options/recorder.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/stacks.h"

// Only the innermost calls tell stacks apart, or a recursion would bring new ones without end.
enum { FIRST_BYTES = 1 << 20, MOVES_PER_STACK = 32, CALLS_PER_STACK = 8 };

static bool is_unlimited;
static uint64_t copied_bytes;
static struct map moves_over_budget;  // by stack_key

void move_budget_init(void) { is_unlimited = recorder_option("realloc-always-moves").number; }

static uint64_t stack_key(const struct stack *stack) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < min_u64(stack->depth, CALLS_PER_STACK); i++)
        key = hash_mix(key, stack->locations[i]);
    return key | 1;
}

bool move_budget_take(uint64_t bytes, uint32_t location) {
    if (is_unlimited || copied_bytes + bytes <= FIRST_BYTES + NOW->clock) {
        copied_bytes += bytes;
        return true;
    }
    return (*map_at(&moves_over_budget, stack_key(&STACKS[calls_backtrace(location)])))++ < MOVES_PER_STACK;
}
