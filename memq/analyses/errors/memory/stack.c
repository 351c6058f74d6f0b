#include "memq/analyses/errors/memory/stack.h"

#include "memq/arch/arch.h"
#include "memq/options/recorder.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/validity/write/validity.h"

// A coroutine begins by popping the registers that were put above its stack pointer.
enum { BASE_SLACK = 256 };

static struct span ignored_depths;  // below the stack pointer

static struct {
    uint64_t serial;
    bool is_handler;
} before_switch;

void stack_init(void) {
    struct option_value range = recorder_option("ignore-range-below-sp");
    if (recorder_option("workaround-gcc296-bugs").number) ignored_depths = (struct span){1, 1024 + 1};
    if (!range.is_given) return;
    HChar *rest;
    Long far = VG_(strtoll10)(range.text, &rest), near = *rest == '-' ? VG_(strtoll10)(rest + 1, &rest) : -1;
    if (*rest || near < 0 || far <= near) VG_(fmsg_bad_option)
    ("--ignore-range-below-sp", "Give two numbers, the larger first, as in 8192-1.\n");
    ignored_depths = (struct span){near, far + 1};
}

static const uint8_t *try_map(uint64_t start) {
    uint64_t low = start - STACK_MAP_MARGIN, high = start + STACK_MAP_SPAN + STACK_MAP_MARGIN;
    const uint8_t *states = validity_pin(low, high);
    if (!states) return NULL;
    for (uint64_t page = round_down(low, VALIDITY_SPAN); page < high; page += VALIDITY_SPAN) {
        struct validity_entry *entry = validity_own_entry(page);
        entry->is_stack = true;
        if (entry->has_fence) return NULL;  // Translated code would store to it unchecked.
    }
    return states + STACK_MAP_MARGIN / STATES_PER_BYTE;
}

struct stack_map stack_map_around(uint64_t sp) {
    static const uint64_t below[] = {STACK_MAP_SPAN / 2, 0, STACK_MAP_SPAN - sizeof sp};
    for (size_t i = 0; i < sizeof below / sizeof *below; i++) {
        uint64_t start = round_down(sp, sizeof sp) - below[i];
        const uint8_t *states = try_map(start);
        if (states) return (struct stack_map){start, states};
    }
    return (struct stack_map){USER_ADDRESS_LIMIT, validity_states_in(PAGE_UNDEFINED, 0)};
}

// Where the bounds are only a guess, other data may lie within them.
void stack_begin_thread(void) {
    const struct thread *thread = &THREADS[NOW->thread];
    if (NOW->thread == MAIN_THREAD || thread->block_end)
        validity_set(thread->stack_start, thread->registers[REGISTER_SP], BYTE_UNDEFINED);
}

// While a coroutine or a handler runs, its stack may lie in one of the thread's frames, above others.
bool stack_is_dead(uint64_t address) {
    const struct object *stack = address_map_resolve(address);
    if (stack->kind != OBJECT_STACK) return false;
    const struct thread *thread = &THREADS[stack->thread_id];
    bool is_running = stack->thread_id == NOW->thread;
    const struct shadow_stack *frames = is_running ? CALLS->running : thread->shadow_stack;
    uint64_t sp = is_running ? VG_(get_SP)(VG_(get_running_tid)()) : thread->registers[REGISTER_SP];
    return frames && frames->is_native && sp <= thread->stack_end && address + STACK_RED_ZONE < sp;
}

bool stack_is_ignored(uint64_t address) {
    uint64_t depth = VG_(get_SP)(VG_(get_running_tid)()) - address;
    return depth >= ignored_depths.start && depth < ignored_depths.end;
}

void stack_fence(uint64_t start, uint64_t end) {
    validity_set(start, end, BYTE_INACCESSIBLE);
    const struct object *stack = address_map_find(OBJECT_STACK, start);
    for (uint64_t page = round_down(start, VALIDITY_SPAN); stack && page < min_u64(end, stack->end);
         page += VALIDITY_SPAN)
        validity_own_entry(page)->has_fence = true;
}

void stack_clear(uint64_t start, uint64_t size) { validity_set(start, start + size, BYTE_UNDEFINED); }

// Beyond the base lies another stack, to which a function may go back by way of its frame pointer.
void stack_moved(uint64_t old_sp, uint64_t sp) {
    if (sp <= old_sp || sp > CALLS->running->base + BASE_SLACK) return;
    bool is_far = sp - old_sp > VALIDITY_SPAN;
    if (!is_far || address_map_innermost(old_sp) == address_map_innermost(sp - 1))
        validity_set(old_sp - STACK_RED_ZONE, sp - STACK_RED_ZONE, BYTE_UNDEFINED);
}

void stack_before_switch(void) {
    before_switch.serial = CALLS->running->serial;
    before_switch.is_handler = CALLS->running->interrupted;
}

void stack_after_switch(uint64_t old_sp, uint64_t sp) {
    bool left_handler = before_switch.is_handler && address_map_is_thread_stack(old_sp, sp);
    if (CALLS->running->serial == before_switch.serial || left_handler) stack_moved(old_sp, sp);
}
