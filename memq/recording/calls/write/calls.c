#include "memq/recording/calls/write/calls.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/calls/write/interpreted.h"
#include "memq/recording/calls/write/switches.h"
#include "memq/recording/calls/write/threads.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/stack_writes.h"

enum { INITIAL_FRAMES = 32 };

static struct map edge_ids;  // by caller and callee

void calls_init(uint32_t max_contexts) {
    ARENA_ADD_ROOT(struct calls, REGION_CALLS);
    arena_extend(REGION_EDGES, sizeof(struct edge));
    contexts_init(max_contexts);
    heap_hooks.is_call_open = calls_is_open;
}

hot_inline void begin_time(struct inclusive_time *time, uint64_t clock) {
    if (likely(!time->depth++)) time->since = clock;
}

hot_inline void end_time(struct inclusive_time *time, uint64_t clock) {
    if (likely(!--time->depth)) time->total += clock - time->since;
}

// A function is active while one of the edges into it is.
hot_inline void activate(struct edge *edge, struct function *callee, uint64_t clock) {
    if (unlikely(edge->inclusive.depth++)) return;
    edge->inclusive.since = clock;
    begin_time(&callee->inclusive, clock);
}

hot_inline void deactivate(struct edge *edge, uint64_t clock) {
    if (unlikely(--edge->inclusive.depth)) return;
    edge->inclusive.total += clock - edge->inclusive.since;
    end_time(&edge->callee->inclusive, clock);
}

hot_inline void activate_frame(const struct frame *frame, uint64_t clock) {
    if (unlikely(frame->kind == FRAME_INTERPRETED)) begin_time(&frame->interpreted->inclusive, clock);
    activate(frame->edge, frame->edge->callee, clock);
}

hot_inline void deactivate_frame(const struct frame *frame, uint64_t clock) {
    if (unlikely(frame->kind == FRAME_INTERPRETED)) end_time(&frame->interpreted->inclusive, clock);
    deactivate(frame->edge, clock);
}

hot_inline bool knows_context(const struct edge *edge) {
    return edge->recent.caller_context == CALLS->top->context;
}

// Returns the call's context.
hot_inline uint32_t count_call(struct edge *edge, uint64_t clock) {
    if (unlikely(!knows_context(edge))) contexts_prepare_edge(edge, clock);
    edge->recent.count++;
    return edge->recent.context;
}

hot_inline struct frame *push_in(uint32_t context, struct edge *edge, struct function *callee,
                                 uint32_t location, uint64_t sp, uint64_t clock) {
    struct frame *frame = CALLS->top + 1;
    contexts_charge(clock);
    frame->sp = sp;
    frame->opened_in = ++STACK_WRITES->generation;
    frame->edge = edge;
    frame->location = location;
    frame->context = context;
    frame->kind = FRAME_CALL;
    frame->path = PATH_UNKNOWN;
    frame->prefix = 0;
    activate(edge, callee, clock);
    return CALLS->top = frame;
}

hot_inline struct frame *push(struct edge *edge, uint32_t location, uint64_t sp, uint64_t clock) {
    return push_in(count_call(edge, clock), edge, edge->callee, location, sp, clock);
}

hot_inline void pop(uint64_t clock) {
    contexts_charge_interpreted(clock);
    contexts_charge(clock);
    struct frame *frame = CALLS->top--;
    if (unlikely(frame->kind == FRAME_TAIL)) frame->edge->tail_sp = frame->outer_tail_sp;
    deactivate_frame(frame, clock);
}

// The stubs on the way to a function are part of its time.
hot_inline uint64_t start_of_call(uint64_t pending, uint64_t clock) {
    return clock - (uint8_t)(pending / PENDING_STUB_INSTRUCTION);
}

static struct edge *edge_between(uint32_t caller, struct function *callee) {
    uint64_t *id = map_at(&edge_ids, (uint64_t)caller << 32 | (callee - FUNCTIONS));
    if (!*id)
        *id = arena_append(REGION_EDGES, &(struct edge){.caller = caller, .callee = callee}, sizeof *EDGES);
    return &EDGES[*id];
}

static void grow_frames(void) {
    struct shadow_stack *shadow_stack = CALLS->running;
    size_t size = shadow_stack->capacity * sizeof(struct frame);
    struct frame *frames = __builtin_memcpy(arena_allocate(2 * size), shadow_stack->frames, size);
    CALLS->top = frames + (CALLS->top - shadow_stack->frames);
    arena_release(shadow_stack->frames, size);
    shadow_stack->frames = frames;
    shadow_stack->capacity *= 2;
    CALLS->last = frames + shadow_stack->capacity - 1;
}

static struct edge *edge_from(struct location *from, struct function *callee, uint64_t pending) {
    struct function **cached = from->is_jump ? &from->target : &from->callee;
    if (*cached == callee) return from->edge;
    struct edge *edge = edge_between(from->function, callee);
    if (pending >= PENDING_STUB_INSTRUCTION) FUNCTIONS[CALLS->stub].target = callee - FUNCTIONS;
    if (pending >= PENDING_BINDING_INSTRUCTION)
        FUNCTIONS[CALLS->binding_stub].target = callee - FUNCTIONS;
    else if (from != LOCATIONS)
        *cached = callee, from->edge = edge;
    return edge;
}

// A chain of tail calls can be endless, so it keeps one frame per edge.
hot_inline void push_tail(struct edge *edge, uint32_t location, uint64_t sp, uint64_t clock) {
    if (edge->tail_sp == sp && edge->inclusive.depth) {
        contexts_move(count_call(edge, clock), clock);
        return;
    }
    struct frame *frame = push(edge, location, sp, clock);
    frame->kind = FRAME_TAIL;
    frame->outer_tail_sp = edge->tail_sp;
    edge->tail_sp = sp;
}

static void push_binder(struct edge *edge, uint32_t location, uint64_t sp, uint64_t pending, uint64_t clock) {
    struct frame *frame = push(edge, location, sp, clock);
    frame->kind = FRAME_BINDER;
    frame->stub.function = CALLS->stub;
    frame->stub.instructions =
        (uint8_t)(pending / PENDING_STUB_INSTRUCTION - pending / PENDING_BINDING_INSTRUCTION);
}

// The stub ran before the dynamic linker, but is the work of the callee, which therefore starts that much
// sooner.
static uint64_t hand_over_stub(const struct frame *binder, const struct function *callee, uint64_t clock) {
    FUNCTIONS[binder->stub.function].target = callee - FUNCTIONS;
    return clock - binder->stub.instructions;
}

// The dynamic loader jumps to the program on an empty stack, and is no part of its call stacks.
static bool starts_program(const struct location *from, const struct function *callee, uint64_t sp) {
    return from->is_jump && sp >= CALLS->running->base && CALLS->running->is_native &&
           NOW->thread == MAIN_THREAD && FUNCTIONS[from->function].module != callee->module;
}

static __attribute__((noinline)) void enter_unusually(struct function *callee, uint64_t sp, uint64_t pending,
                                                      uint64_t clock) {
    uint32_t location = pending;
    calls_land(start_of_call(pending, clock));
    bool is_bound = CALLS->top->kind == FRAME_BINDER && sp > CALLS->top->sp;
    if (is_bound) location = CALLS->top->location;
    if (starts_program(&LOCATIONS[location], callee, sp)) {
        calls_unwind(UINT64_MAX, clock);
        location = 0;
    }
    struct location *from = &LOCATIONS[location];

    bool is_loop = !location || (from->is_jump && &FUNCTIONS[from->function] == callee);
    if (is_loop && CALLS->top != CALLS->running->frames) return;

    clock = start_of_call(pending, is_bound ? hand_over_stub(CALLS->top, callee, clock) : clock);
    bool is_binding = pending >= PENDING_BINDING_INSTRUCTION;
    bool is_from_top = CALLS->top->edge && CALLS->top->edge->callee == &FUNCTIONS[from->function];
    uint64_t return_address = sp + (is_binding ? BINDER_ARGUMENT_BYTES : 0);
    if (is_from_top && !from->is_jump && return_address >= CALLS->top->sp)
        calls_raise(return_address + RETURN_ADDRESS_BYTES);
    calls_unwind(return_address + !from->is_jump, clock);
    if (CALLS->top == CALLS->running->frames && !from->is_jump)
        switches_note_first_call(from->function, callee);
    if (CALLS->top == CALLS->last) grow_frames();
    struct edge *edge = is_bound ? edge_between(from->function, callee) : edge_from(from, callee, pending);
    if (is_binding)
        push_binder(edge, location, sp, pending, clock);
    else if (from->is_jump)
        push_tail(edge, location, sp, clock);
    else
        push(edge, location, sp, clock);
    if (sp - callee->prologue_bytes < CALLS->lowest) calls_deepen(sp - callee->prologue_bytes);
}

hot_inline bool has_room(const struct function *callee, uint64_t sp) {
    return CALLS->top != CALLS->last && sp - callee->prologue_bytes >= CALLS->lowest;
}

static __attribute__((noinline)) void enter_otherwise(struct function *callee, uint64_t sp, uint64_t pending,
                                                      uint64_t clock) {
    const struct location *from = &LOCATIONS[(uint32_t)pending];
    if (from->target != callee || sp != CALLS->top->sp || !has_room(callee, sp)) {
        enter_unusually(callee, sp, pending, clock);
        return;
    }
    push_tail(from->edge, pending, sp, start_of_call(pending, clock));
}

static __attribute__((noinline)) void enter_in_other_context(struct edge *edge, uint64_t sp,
                                                             uint32_t location, uint64_t clock) {
    push(edge, location, sp, clock);
}

void calls_enter(struct function *callee, uint64_t sp, uint64_t pending, uint64_t clock) {
    const struct location *from = &LOCATIONS[(uint32_t)pending];
    if (unlikely(from->callee != callee || sp >= CALLS->top->sp || !has_room(callee, sp))) {
        enter_otherwise(callee, sp, pending, clock);
        return;
    }
    struct edge *edge = from->edge;
    clock = start_of_call(pending, clock);
    if (likely(knows_context(edge)))
        push_in(count_call(edge, clock), edge, callee, pending, sp, clock);
    else
        enter_in_other_context(edge, sp, pending, clock);
}

// The frame of the last call. Those that tail jumps or an interpreter opened lie on top of it, at the same
// stack pointer.
static struct frame *innermost_call(void) {
    struct frame *frame = CALLS->top;
    while ((frame->kind == FRAME_TAIL || frame->kind == FRAME_INTERPRETED) && frame[-1].sp == frame->sp)
        frame--;
    return frame;
}

bool calls_raise(uint64_t sp) {
    struct frame *call = innermost_call();
    if (!call->location || call->kind == FRAME_BINDER || sp >= call[-1].sp) return false;
    for (struct frame *frame = call; frame <= CALLS->top; frame++) frame->sp = sp, frame->opened_in = 0;
    if (call->kind == FRAME_CALL) call->kind = FRAME_RAISED;
    return true;
}

static __attribute__((noinline)) void return_unusually(uint64_t sp, uint64_t clock) {
    if (CALLS->top == CALLS->running->frames)
        switches_note_return_without_call();
    else if (innermost_call()->kind == FRAME_RAISED && sp <= innermost_call()[-1].sp)
        calls_unwind(CALLS->top->sp + 1, clock);
    else if (CALLS->top->sp == sp - RETURN_ADDRESS_BYTES)
        calls_unwind(sp, clock);
    else if (CALLS->top->sp < sp - RETURN_ADDRESS_BYTES)
        switches_stack_pointer_set(CALLS->top->sp, sp, clock);
    calls_land(clock);
}

// Most of these end a function that was jumped to, as all of the allocator's are.
static __attribute__((noinline)) void return_otherwise(uint64_t sp, uint64_t clock) {
    struct frame *frame = CALLS->top;
    if (frame->kind != FRAME_TAIL || frame[-1].kind != FRAME_CALL || frame->sp != sp - RETURN_ADDRESS_BYTES ||
        frame[-1].sp != frame->sp || frame[-2].sp < sp || CALLS->left_context) {
        return_unusually(sp, clock);
        return;
    }
    contexts_charge(clock);
    CALLS->top = frame - 2;
    frame->edge->tail_sp = frame->outer_tail_sp;
    deactivate(frame->edge, clock);
    deactivate(frame[-1].edge, clock);
}

void calls_return(uint64_t sp, uint64_t clock) {
    struct frame *frame = CALLS->top;
    if (unlikely(frame->sp != sp - RETURN_ADDRESS_BYTES || frame->kind != FRAME_CALL)) {
        return_otherwise(sp, clock);
        return;
    }
    contexts_charge(clock);
    CALLS->top = frame - 1;
    deactivate(frame->edge, clock);
}

hot_inline void count_leaf(struct edge *edge, uint64_t elapsed, uint64_t clock) {
    count_call(edge, clock - elapsed);
    edge->recent.leaf_instructions += elapsed;
}

static __attribute__((noinline)) void count_leaf_in_other_context(struct edge *edge, uint64_t elapsed,
                                                                  uint64_t clock) {
    count_leaf(edge, elapsed, clock);
    if (CALLS->top->kind == FRAME_INTERPRETED)
        contexts_charge(clock);  // The leaf's time is not that frame's.
}

static __attribute__((noinline)) void enter_and_return_unusually(struct function *callee, uint64_t sp,
                                                                 uint64_t pending, uint64_t clock,
                                                                 uint64_t elapsed) {
    calls_enter(callee, sp, pending, clock - elapsed);
    calls_return(sp + RETURN_ADDRESS_BYTES, clock);
}

void calls_enter_and_return(struct function *callee, uint64_t sp, uint64_t pending, uint64_t clock,
                            uint64_t elapsed) {
    const struct location *from = &LOCATIONS[(uint32_t)pending];
    if (unlikely(from->callee != callee || sp >= CALLS->top->sp ||
                 sp - callee->prologue_bytes < CALLS->lowest)) {
        enter_and_return_unusually(callee, sp, pending, clock, elapsed);
        return;
    }
    elapsed = clock - start_of_call(pending, clock - elapsed);
    if (likely(knows_context(from->edge)))
        count_leaf(from->edge, elapsed, clock);
    else
        count_leaf_in_other_context(from->edge, elapsed, clock);
}

void calls_deepen(uint64_t sp) {
    CALLS->lowest = sp;
    threads_note_stack_depth(CALLS->running->base - sp);
}

void calls_begin_inside(struct function *function) {
    push(edge_between(0, function), 0, UINT64_MAX, NOW->clock);  // It never returns.
    CALLS->top->edge->recent.count--;
}

void calls_depart(uint64_t clock) {
    contexts_charge(clock);
    CALLS->left_context = CALLS->top->context;
    CALLS->left_at = clock;
}

void calls_land(uint64_t clock) {
    if (contexts_is_between_frames()) {
        CONTEXTS[CALLS->left_context].instructions += clock - CALLS->charged_at;
        CALLS->charged_at = clock;
    }
    CALLS->left_context = 0;
}

void calls_open_interpreted(uint32_t location, uint64_t clock) {
    if (!CALLS->top->edge) return;
    if (CALLS->top == CALLS->last) grow_frames();
    const struct frame *host = CALLS->top;
    contexts_charge_interpreted(clock);
    uint32_t context = contexts_for_call(LOCATIONS[location].function, clock);
    struct frame *frame = push_in(context, host->edge, host->edge->callee, location, host->sp, clock);
    CONTEXTS[context].entries++;
    frame->kind = FRAME_INTERPRETED;
    frame->opened_in = host->opened_in;
    frame->interpreted = &FUNCTIONS[LOCATIONS[location].function];
    begin_time(&frame->interpreted->inclusive, clock);
}

uint32_t calls_backtrace_through(uint32_t call, uint32_t innermost) {
    if (CALLS->top == CALLS->last) grow_frames();
    struct frame *top = CALLS->top;
    top[1] = (struct frame){.sp = top->sp, .edge = top->edge, .location = call, .context = top->context};
    publish_fence();
    CALLS->top = top + 1;
    uint32_t stack = calls_backtrace(innermost);
    CALLS->top = top;
    return stack;
}

void calls_close_innermost(uint64_t clock) { pop(clock); }

void calls_close_interpreted(uint64_t clock) {
    if (CALLS->top->kind == FRAME_INTERPRETED) pop(clock);
}

void calls_move_interpreted(uint32_t location) {
    struct frame *frame = CALLS->top;
    if (frame->location == location) return;
    frame->location = location;
    frame->path = PATH_UNKNOWN;
    frame->prefix = 0;
}

void calls_unwind(uint64_t sp, uint64_t clock) {
    while (CALLS->top->sp < sp) pop(clock);
}

void calls_switch(struct shadow_stack *shadow_stack, uint64_t clock) {
    struct shadow_stack *old = CALLS->running;
    if (old == shadow_stack) return;
    if (old) {
        contexts_charge_interpreted(clock);
        contexts_charge(clock);
        old->top = CALLS->top;
        old->lowest = CALLS->lowest;
        old->left_in = ++STACK_WRITES->generation;
        for (struct frame *frame = old->top; frame > old->frames; frame--) deactivate_frame(frame, clock);
    }
    CALLS->running = shadow_stack;
    if (!shadow_stack) return;
    for (struct frame *frame = shadow_stack->top; frame > shadow_stack->frames; frame--)
        activate_frame(frame, clock);
    CALLS->top = shadow_stack->top;
    CALLS->last = shadow_stack->frames + shadow_stack->capacity - 1;
    CALLS->lowest = shadow_stack->lowest;
    if (CONTEXTS[shadow_stack->frames->context].thread != NOW->thread) contexts_adopt_stack(clock);
}

void shadow_stack_renew(struct shadow_stack *shadow_stack) {
    static uint64_t latest;
    shadow_stack->serial = ++latest;
}

struct shadow_stack *shadow_stack_create(uint64_t sp) {
    struct shadow_stack *shadow_stack = arena_allocate(sizeof *shadow_stack);
    shadow_stack_renew(shadow_stack);
    shadow_stack->capacity = INITIAL_FRAMES;
    shadow_stack->top = shadow_stack->frames = arena_allocate(INITIAL_FRAMES * sizeof(struct frame));
    shadow_stack->top->sp = UINT64_MAX;
    shadow_stack->base = shadow_stack->end = shadow_stack->lowest = sp;
    return shadow_stack;
}

void shadow_stack_destroy(struct shadow_stack *shadow_stack) {
    interpreted_release(shadow_stack);
    arena_release(shadow_stack->frames, shadow_stack->capacity * sizeof(struct frame));
    arena_release(shadow_stack, sizeof *shadow_stack);
}
