#include "memq/recording/calls/write/threads.h"

#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/heap/write/timeline.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/write/contents.h"

#define RUNNING (&THREADS[NOW->thread])

// Valgrind only guesses a stack's bounds from the mapping around it, which may hold other things too.
static uint64_t clip_stack(uint64_t start, uint64_t end, bool is_start_known) {
    const struct object *holder = address_map_find(OBJECT_HEAP, end - 1);
    if (!holder) holder = address_map_find(OBJECT_GLOBAL, end - 1);
    if (!holder) holder = address_map_find(OBJECT_MMAP, end - 1);
    if (holder && !is_start_known) start = object_address(holder);
    if (holder) RUNNING->stack_mapping_id = holder->id;
    const struct range *neighbour = ranges_floor(&LAYERS[OBJECT_STACK], end - 1);
    return neighbour && neighbour->end < end ? max_u64(start, neighbour->end) : start;
}

void threads_start(uint64_t sp, uint64_t stack_start, uint64_t stack_end, bool is_start_known) {
    stack_start = clip_stack(min_u64(stack_start, sp), stack_end, is_start_known);
    uint64_t outer_id = address_map_note_stack(sp);
    contents_renewed(stack_start, sp);
    const struct object *outer = address_map_find(OBJECT_STACK, stack_start);
    struct object *stack = address_map_add(event_now(), &(struct object_birth){
                                                            .kind = OBJECT_STACK,
                                                            .address = stack_start,
                                                            .size = stack_end - stack_start,
                                                            .site_id = PSEUDO_SITE(OBJECT_STACK),
                                                            .flags = OBJECT_HOLDS_STACK,
                                                        });
    address_map_nest(stack, outer);
    struct thread *thread = RUNNING;
    thread->stack_slot = object_slot(stack);
    thread->stack_start = stack_start;
    thread->stack_end = stack_end;
    thread->registers[REGISTER_SP] = sp;
    struct shadow_stack *shadow_stack = shadow_stack_create(sp);
    shadow_stack->is_native = true;
    shadow_stack->host_id = outer_id ? outer_id : stack->id;
    calls_switch(shadow_stack, NOW->clock);
}

void threads_switch(uint32_t id) {
    if (id == NOW->thread) return;
    accounting_charge();
    RUNNING->shadow_stack = CALLS->running;
    NOW->thread = id;
    calls_switch(THREADS[id].shadow_stack, NOW->clock);
}

void threads_end(uint32_t id) {
    struct thread *thread = &THREADS[id];
    if (id == NOW->thread) {
        accounting_charge();
        thread->shadow_stack = CALLS->running;
        calls_switch(NULL, NOW->clock);
    }
    if (thread->stack_slot) address_map_remove(event_now(), &OBJECTS[thread->stack_slot], ENDING_FREED);
    switches_abandon(thread->shadow_stack);
    thread->shadow_stack = NULL;
    HEAP->stack_bytes -= thread->stack_bytes;
    thread->ended_at = NOW->clock;
    thread->has_ended = true;
}

void threads_note_stop(void) {
    struct thread *thread = RUNNING;
    uint64_t base = CALLS->running->base, bytes = base - min_u64(thread->registers[REGISTER_SP], base);
    HEAP->stack_bytes += bytes - thread->stack_bytes;
    thread->stack_bytes = bytes;
    timeline_catch_up(NOW->clock);
}

void threads_note_stack_depth(uint64_t bytes) {
    struct thread *thread = RUNNING;
    if (bytes <= thread->peak_stack_bytes) return;
    thread->peak_stack_bytes = bytes;
    const struct edge *edge = CALLS->top->edge;
    if (edge)
        thread->peak_stack =
            calls_backtrace(code_location(edge->callee->address, edge->callee - FUNCTIONS, false));
}
