#include "memq/analyses/loops/tool/scopes.h"

#include "memq/analyses/loops/tool/dependences.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/contexts.h"

#define STATE LOOPS_STATE

enum { INITIAL_SCOPES = 16, INITIAL_RING = 16 };

struct last_position last_position;
static uint64_t running_serial;  // of the shadow stack whose scopes are on top

void scopes_init(void) {
    arena_extend(REGION_LOOPS_STATE, sizeof *STATE);
    arena_extend(REGION_LOOPS, sizeof *LOOPS);
    arena_extend(REGION_LOOP_NODES, sizeof *NODES);
    contexts_pin();
}

static uint64_t next_tick(void) {
    if (unlikely(STATE->tick == LAST_TICK)) loops_exhaust();
    return STATE->tick += TICK;
}

// A fault can set the clock back by part of a block.
static void advance(uint64_t clock) { STATE->clock = max_u64(STATE->clock, clock); }

static void activate(uint32_t loop) {
    struct inclusive_time *inclusive = &LOOPS[loop].inclusive;
    if (loop && !inclusive->depth++) inclusive->since = STATE->clock;
}

static void deactivate(uint32_t loop) {
    struct inclusive_time *inclusive = &LOOPS[loop].inclusive;
    if (loop && !--inclusive->depth) inclusive->total += STATE->clock - inclusive->since;
}

hot_inline uint32_t node_of_loop(uint32_t parent, uint32_t id) {
    struct loop *loop = &LOOPS[id];
    if (loop->recent_parent != parent || !loop->recent_node) {
        loop->recent_node = contexts_for_loop(parent, id);
        loop->recent_parent = parent;
    }
    return loop->recent_node;
}

// A call's context is its frame's.
hot_inline void find_node(struct scope *scope, uint32_t loop) {
    const struct scope *parent = scope - 1;
    uint32_t node = CALLS->top->context;
    if (loop) {
        node = parent->owns_node ? node_of_loop(parent->node, loop) : 0;
        scope->node = node ? node : parent->node;
        CONTEXTS[node].entries++;
    } else {
        while (unlikely(CONTEXTS[node].loop)) node = CONTEXTS[node].parent;
        scope->node = node;
    }
    scope->owns_node = CONTEXTS[node].function;
    if (unlikely(node >= NODE_COUNT)) arena_reserve(REGION_LOOP_NODES, (node + 1) * sizeof *NODES);
}

static void *doubled(void *items, size_t size) {
    return __builtin_memcpy(arena_allocate(2 * size), items, size);
}

static __attribute__((noinline)) void grow_stack(struct scope_stack *stack) {
    dependences_drain();
    struct scope *old = stack->scopes;
    size_t size = stack->capacity * sizeof *old;
    stack->scopes = doubled(old, size);
    stack->capacity *= 2;
    STATE->top = &stack->scopes[stack->depth];
    arena_release(old, size);
}

hot_inline struct scope *push(uint32_t function, uint32_t loop, uint64_t frame) {
    struct scope_stack *stack = STATE->stack;
    if (unlikely(stack->depth + 2 == stack->capacity)) grow_stack(stack);
    struct scope *parent = STATE->top, *scope = parent + 1;
    find_node(scope, loop);
    scope->start = scope->iteration_start = next_tick();
    scope[1].start = UINT64_MAX;
    scope->new_bytes = 0;
    scope->frame = frame;
    scope->stack_floor = parent->stack_floor;
    scope->function = function;
    scope->loop = loop;
    scope->loop_depth = parent->loop_depth + (loop != 0);
    scope->is_in_test = scope->needs_cleanup = false;
    scope->is_recursive = loop && LOOPS[loop].inclusive.depth;
    scope->iterations = loop != 0;
    scope->iteration_clock = STATE->clock;
    scope->longest_iteration = 0;
    activate(loop);
    publish_fence();
    stack->depth++;
    return STATE->top = scope;
}

static __attribute__((noinline)) void clean_up(const struct scope *scope) {
    if (scope->owns_node && scope_is_interleaved(scope, STATE->stack))
        NODES[scope->node].is_interleaved = true;
    LOOPS[scope->loop].is_interleaved |= scope_is_interleaved(scope, STATE->stack);
    dependences_drain();
}

hot_inline void pop(void) {
    if (STATE->top->needs_cleanup) clean_up(STATE->top);
    struct scope *scope = STATE->top--;
    STATE->stack->depth--;
    publish_fence();
    scope->start = UINT64_MAX;
    STATE->top->new_bytes += scope->new_bytes;
    if (scope->loop) {
        loop_end_entry(&LOOPS[scope->loop], scope, STATE->clock);
        LOOPS[scope->loop].was_aborted |= STATE->stack->is_aborting;
    }
    deactivate(scope->loop);
    if (!scope->owns_node) return;
    struct node *node = &NODES[scope->node];
    node->iterations += scope_trips(scope);
    node->working_set = max_u64(node->working_set, scope->new_bytes);
}

static struct scope_stack *stack_of(const struct shadow_stack *shadow_stack) {
    uint64_t *known = map_at(&STATE->stacks, (uint64_t)shadow_stack);
    if (*known) return (struct scope_stack *)*known;
    struct scope_stack *stack = arena_allocate(sizeof *stack);
    stack->capacity = INITIAL_SCOPES;
    stack->scopes = arena_allocate(INITIAL_SCOPES * sizeof *stack->scopes);
    stack->scopes[0] = (struct scope){.frame = UINT64_MAX, .stack_floor = UINT64_MAX, .owns_node = true};
    stack->scopes[1].start = UINT64_MAX;
    publish_fence();
    *known = (uint64_t)stack;
    return stack;
}

// A timestamp tells which thread made an access, but not which of a thread's coroutines or signal handlers.
static void suspend(struct scope_stack *stack, uint32_t next_thread) {
    for (struct scope *scope = stack->scopes + stack->depth; scope > stack->scopes; scope--) {
        deactivate(scope->loop);
        scope->needs_cleanup = true;
    }
    stack->suspended_at = STATE->clock;
    if (stack->thread == next_thread)
        stack->interleaved_at = STATE->tick;
    else
        STATE->thread_resumed = next_tick();
}

static void wake(struct scope_stack *stack) {
    for (struct scope *scope = stack->scopes + stack->depth; scope > stack->scopes; scope--) {
        activate(scope->loop);
        scope->iteration_clock += STATE->clock - stack->suspended_at;
    }
}

static __attribute__((noinline)) void switch_stack(void) {
    dependences_drain();
    uint32_t thread = NOW->thread;
    if (STATE->stack) suspend(STATE->stack, thread);
    running_serial = CALLS->running->serial;
    struct scope_stack *stack = STATE->stack = stack_of(CALLS->running);
    STATE->top = &stack->scopes[stack->depth];
    wake(stack);
    // The shadow stack may be a new one in the memory of one that has ended, or a coroutine from another
    // thread.
    while (stack->depth && (stack->thread != thread || stack->serial != running_serial)) pop();
    stack->thread = thread;
    stack->serial = running_serial;
    stack->base = CALLS->running->base;
    last_position.frame = 0;
    loops_review_fast_path();
}

hot_inline void catch_up(uint64_t clock) {
    advance(clock);
    if (unlikely(running_serial != CALLS->running->serial)) switch_stack();
}

// The stack goes on unseen, so its open loops cannot be judged, and any byte may get a new writer.
static void abandon(void) {
    if (STATE->tick != STATE->slept_at) STATE->slept_at = next_tick();
    while (STATE->stack->depth) {
        LOOPS[STATE->top->loop].was_partly_seen = true;
        pop();
    }
    last_position.frame = 0;
}

void scopes_resume(uint64_t clock) {
    catch_up(clock);
    if (unlikely(ACCOUNTING->is_counting_off)) abandon();
    loops_review_fast_path();
}

void scopes_note_system_call(void) {
    if (!STATE->top) return;
    for (const struct scope *scope = STATE->top; scope->start > STATE->stack->system_call; scope--)
        LOOPS[scope->loop].makes_system_calls = true;
    STATE->stack->system_call = STATE->tick;
}

void scopes_note_read_accumulator(uint64_t time) {
    struct scope_stack *stack = STATE->stack;
    const struct scope *common = scopes_search(time);
    for (const struct scope *scope = common; scope->start > stack->accumulator_read; scope--)
        LOOPS[scope->loop].has_read_accumulator = true;
    stack->accumulator_read = max_u64(stack->accumulator_read, common->start);
}

// A chain of tail calls can be endless, so a function that it reaches again reuses its scope.
static __attribute__((noinline)) void enter_by_jump(uint32_t function, uint64_t frame) {
    while (STATE->top->loop && STATE->top->frame == frame) pop();
    const struct scope *scope = STATE->top;
    while (scope->function && scope->frame == frame && scope->function != function) scope--;
    if (scope->function == function && scope->frame == frame)
        while (STATE->top >= scope) pop();
    push(function, 0, frame);
}

// False for code that runs in another function's frame, as the end of longjmp does.
hot_inline bool reach_function(uint32_t function) {
    const struct frame *frame = CALLS->top;
    // A call that returns comes back into the loop that made it, so a loop that ends with one was unwound.
    if (STATE->top->frame < frame->sp) STATE->stack->is_aborting = true;
    while (STATE->top->frame < frame->sp) pop();
    if (STATE->top->frame == frame->sp && STATE->top->function == function) return true;
    if (!frame->edge || (frame->edge->callee != &FUNCTIONS[function] && frame->kind != FRAME_TAIL))
        return false;
    // The dynamic loader jumps to the program, but is not its caller.
    while (!frame->edge->caller && STATE->stack->depth) pop();
    if (STATE->top->frame == frame->sp)
        enter_by_jump(function, frame->sp);
    else
        push(function, 0, frame->sp);
    return true;
}

static uint32_t ancestor_at(uint32_t loop, uint32_t depth) {
    while (LOOPS[loop].depth > depth) loop = LOOPS[loop].parent;
    return loop;
}

// Returns whether it entered the loop. Code that makes no calls may keep variables below the stack pointer.
hot_inline bool reach_loop(uint32_t loop, uint64_t sp) {
    while (ancestor_at(loop, LOOPS[STATE->top->loop].depth) != STATE->top->loop) pop();
    bool enters = STATE->top->loop != loop;
    while (STATE->top->loop != loop) {
        uint32_t next = ancestor_at(loop, LOOPS[STATE->top->loop].depth + 1);
        STATE->top->is_in_test = false;
        struct scope *scope = push(STATE->top->function, next, STATE->top->frame);
        scope->stack_floor = sp - (LOOPS[next].has_calls ? 0 : STACK_RED_ZONE);
    }
    return enters;
}

// Returns whether the program was in the position's loop already.
static bool move(uint64_t position, uint64_t sp, uint64_t clock) {
    if (unlikely(ACCOUNTING->is_counting_off)) return false;  // The code is yet to be translated again.
    catch_up(clock);
    last_position = (struct last_position){position, (uint64_t)CALLS->top};
    if (!reach_function(position >> 32)) {
        last_position.frame = 0;
        return false;
    }
    uint32_t loop = (uint32_t)position >> 1;
    bool enters = STATE->top->loop != loop && reach_loop(loop, sp);
    if (CALLS->top->context != STATE->top->node && CALLS->top->kind != FRAME_INTERPRETED)
        contexts_move(STATE->top->node, clock);
    STATE->top->is_in_test = position & 1;
    STATE->stack->is_aborting = false;
    return !enters;
}

__attribute__((noinline)) void scopes_move(uint64_t position, uint64_t sp, uint64_t clock) {
    move(position, sp, clock);
}

// Most calls and returns only open or close one scope. These two then call nothing, and so save no registers.

hot_inline bool is_running(void) {
    return likely(!ACCOUNTING->is_counting_off && running_serial == CALLS->running->serial);
}

hot_inline void arrive(uint64_t position, uint64_t clock) {
    advance(clock);
    last_position = (struct last_position){position, (uint64_t)CALLS->top};
    STATE->stack->is_aborting = false;
}

void scopes_enter(uint64_t position, uint64_t sp, uint64_t clock) {
    const struct frame *frame = CALLS->top;
    uint32_t function = position >> 32, node = frame->context;
    if (unlikely(!is_running() || (uint32_t)position || STATE->top->frame <= frame->sp || !frame->edge ||
                 frame->edge->callee != &FUNCTIONS[function] || !frame->edge->caller || CONTEXTS[node].loop ||
                 node >= NODE_COUNT || STATE->stack->depth + 2 == STATE->stack->capacity))
        return scopes_move(position, sp, clock);
    __builtin_prefetch(&NODES[node].working_set);
    push(function, 0, frame->sp);
    arrive(position, clock);
}

void scopes_go_on(uint64_t position, uint64_t sp, uint64_t clock) {
    const struct frame *frame = CALLS->top;
    struct scope *top = STATE->top;
    if (unlikely(!is_running() || top->frame >= frame->sp || top->loop || top->needs_cleanup ||
                 top[-1].frame != frame->sp || top[-1].node != frame->context ||
                 position_of(top[-1].function, top[-1].loop, position & 1) != position))
        return scopes_move(position, sp, clock);
    pop();
    top[-1].is_in_test = position & 1;
    arrive(position, clock);
}

void scopes_abort(uint64_t position, uint64_t sp, uint64_t clock) {
    catch_up(clock);
    STATE->stack->is_aborting = true;
    scopes_move(position, sp, clock);
}

static void grow_ring(struct scope *scope) {
    uint64_t *old = scope->iteration_starts, size = scope->ring_size * sizeof *old;
    scope->iteration_starts = old ? doubled(old, size) : arena_allocate(INITIAL_RING * sizeof *old);
    scope->ring_size = old ? 2 * scope->ring_size : INITIAL_RING;
    arena_release(old, size);
}

// The largest ring is twice MAX_DISTANCE, so a queued dependence stays valid for MAX_DISTANCE iterations.
static void extend_ring(struct scope *scope) {
    if (scope->ring_size < 2 * (uint64_t)MAX_DISTANCE)
        grow_ring(scope);
    else if (scope->iterations % MAX_DISTANCE == 0)
        dependences_drain();
}

void scopes_iterate(uint64_t position, uint64_t sp, uint64_t clock) {
    bool stays = last_position.position == position && last_position.frame == (uint64_t)CALLS->top;
    if (!stays && !move(position, sp, clock)) return;
    struct scope *scope = STATE->top;
    scope->longest_iteration = scope_longest_iteration(scope, clock);
    scope->iteration_clock = clock;
    if (unlikely(scope->iterations >= scope->ring_size)) extend_ring(scope);
    scope->iteration_starts[scope->iterations++ & (scope->ring_size - 1)] = scope->iteration_start =
        next_tick();
}
