#include "memq/profile/threads.h"

#include "memq/profile/contents.h"
#include "memq/profile/profile.h"
#include "memq/profile/switches.h"

#define RUNNING (&THREADS[PROFILE->threads.running])

void threads_init(void) { PROFILE->threads.running = threads_create(); }

uint32_t threads_create(void) {
    return arena_append(REGION_THREADS, &(struct thread){.started_at = PROFILE->clock}, sizeof *THREADS);
}

// Valgrind only guesses a stack's bounds from the mapping around it, which may hold other things too.
static uint64_t clip_stack(uint64_t start, uint64_t end, bool is_start_known) {
    const struct object *holder = placement_find(OBJECT_HEAP, end - 1);
    if (!holder) holder = placement_find(OBJECT_GLOBAL, end - 1);
    if (!holder) holder = placement_find(OBJECT_MMAP, end - 1);
    if (holder && !is_start_known) start = object_address(holder);
    if (holder) RUNNING->stack_mapping_id = holder->id;
    const struct range *neighbour = ranges_floor(&PROFILE->placement.layers[OBJECT_STACK], end - 1);
    return neighbour && neighbour->end < end ? max_u64(start, neighbour->end) : start;
}

void threads_start(uint64_t sp, uint64_t stack_start, uint64_t stack_end, bool is_start_known) {
    stack_start = clip_stack(min_u64(stack_start, sp), stack_end, is_start_known);
    uint64_t outer_id = placement_note_stack(sp);
    contents_renewed(stack_start, sp);
    const struct object *outer = placement_find(OBJECT_STACK, stack_start);
    struct object *stack = placement_add(&(struct object_birth){
        .kind = OBJECT_STACK,
        .address = stack_start,
        .size = stack_end - stack_start,
        .origin = ORIGIN_OF_KIND(OBJECT_STACK),
        .flags = OBJECT_HOLDS_STACK,
    });
    placement_nest(stack, outer);
    struct thread *thread = RUNNING;
    thread->stack_slot = object_slot(stack);
    thread->stack_start = stack_start;
    thread->stack_end = stack_end;
    thread->registers[REGISTER_SP] = sp;
    struct context *context = context_create(sp);
    context->is_native = true;
    context->host_id = outer_id ? outer_id : stack->id;
    calls_switch(context, PROFILE->clock);
}

void threads_switch(uint32_t id) {
    if (id == PROFILE->threads.running) return;
    tally_settle();
    RUNNING->context = PROFILE->calls.running;
    calls_switch(THREADS[id].context, PROFILE->clock);
    PROFILE->threads.running = id;
}

void threads_end(uint32_t id) {
    struct thread *thread = &THREADS[id];
    if (id == PROFILE->threads.running) {
        tally_settle();
        thread->context = PROFILE->calls.running;
        calls_switch(NULL, PROFILE->clock);
    }
    if (thread->stack_slot) placement_remove(&OBJECTS[thread->stack_slot], ENDING_FREED);
    switches_abandon(thread->context);
    thread->context = NULL;
    PROFILE->threads.stack_bytes -= thread->stack_bytes;
    thread->ended_at = PROFILE->clock;
    thread->has_ended = true;
}

void threads_note_stop(void) {
    struct thread *thread = RUNNING;
    uint64_t base = PROFILE->calls.running->base,
             bytes = base - min_u64(thread->registers[REGISTER_SP], base);
    PROFILE->threads.stack_bytes += bytes - thread->stack_bytes;
    thread->stack_bytes = bytes;
    if (PROFILE->clock >= PROFILE->timeline.next_at) timeline_advance();
}

void threads_note_stack_depth(uint64_t bytes) {
    struct thread *thread = RUNNING;
    if (bytes <= thread->peak_stack_bytes) return;
    thread->peak_stack_bytes = bytes;
    const struct edge *edge = PROFILE->calls.top->edge;
    if (edge)
        thread->peak_stack =
            stacks_current(code_location(edge->callee->address, edge->callee - FUNCTIONS, false));
}

void threads_note_allocator(struct thread *thread, uint32_t site, uint64_t size) {
    uint32_t location = STACKS[SITES[site].stack].locations[0];
    struct allocator_use *use = thread->allocators;
    while (use && use->location != location) use = use->next;
    if (unlikely(!use)) {
        use = arena_allocate(sizeof *use);
        *use = (struct allocator_use){.next = thread->allocators, .location = location};
        publish_fence();
        thread->allocators = use;
    }
    use->allocs++;
    use->allocated_bytes += size;
}
