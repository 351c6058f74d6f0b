#include "memq/recording/calls/write/interpreted.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/write/activations.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/run.h"

#define BUILD (&RUN->interpreter.build)
#define INTERPRETER (interpreters[BUILD->id])

void interpreted_release(struct shadow_stack *shadow_stack) {
    if (shadow_stack->activations)
        arena_release(shadow_stack->activations,
                      shadow_stack->activation_capacity * sizeof(struct activation));
}

static __attribute__((noinline)) void grow(struct shadow_stack *shadow_stack, size_t depth) {
    struct activation *larger = arena_allocate(2 * (depth + 1) * sizeof *larger);
    for (size_t i = 0; i < shadow_stack->activation_capacity; i++) larger[i] = shadow_stack->activations[i];
    interpreted_release(shadow_stack);
    shadow_stack->activations = larger;
    shadow_stack->activation_capacity = 2 * (depth + 1);
}

hot_inline struct activation *activation_at(size_t depth) {
    if (unlikely(depth >= CALLS->running->activation_capacity)) grow(CALLS->running, depth);
    return &CALLS->running->activations[depth];
}

void interpreted_enter_loop(uint64_t thread) {
    RUN->interpreter.has_run = true;
    if (!BUILD->has_known_layout) return;
    if (CALLS->top->edge) RUN->interpreter.loop = CALLS->top->edge->callee - FUNCTIONS;
    *activation_at(depth_now()) =
        (struct activation){thread, INTERPRETER->innermost(BUILD, thread), is_importing(),
                            .loop = {CALLS->top->sp, CALLS->top->edge}};
}

// Without symbols, a part that the compiler split off the loop can pass for a function that it jumps to.
// False if the loop was never seen to begin, as after a library has swapped the stack's contents.
static __attribute__((noinline)) bool return_to_loop(uint64_t clock) {
    for (; CALLS->top->kind != FRAME_INTERPRETED; calls_close_innermost(clock)) {
        const struct frame *top = CALLS->top;
        const struct activation *activation = activation_at(depth_now());
        if (top->edge && activation->loop.edge == top->edge && activation->loop.sp == top->sp) break;
        if (top->kind != FRAME_TAIL || top[-1].sp != top->sp) return false;
    }
    return true;
}

hot_inline void move(struct interpreter_frame frame) {
    struct activation *activation = innermost();
    if (frame.instruction == activation->frame.instruction || CALLS->top->kind != FRAME_INTERPRETED) return;
    activation->frame = frame;
    calls_move_interpreted(interpreted_location(frame, &activation->cursor));
}

static void open(struct interpreter_frame frame, uint64_t clock) {
    struct activation *activation = activation_at(depth_now() + 1);
    const struct object *code = address_map_resolve(frame.instruction);
    bool is_lasting = code->kind == OBJECT_HEAP || code->kind == OBJECT_GLOBAL;
    *activation =
        (struct activation){activation[-1].thread, frame, .cursor.serial = is_lasting ? code->id : 0};
    calls_open_interpreted(interpreted_location(frame, &activation->cursor), clock);
    struct interpreted_function *source = FUNCTIONS[activation->cursor.function].source;
    source->calls++;
    activation->is_importing = activation[-1].is_importing || source->is_importer;
    if (source->is_importer && !activation[-1].is_importing) CALLS->running->import_depth = depth_now();
    if (!activation->is_importing) contexts_complete(clock);
}

static void close_all(uint64_t clock) {
    while (CALLS->top->kind == FRAME_INTERPRETED) calls_close_interpreted(clock);
}

static void open_anew(struct interpreter_frame frame, uint64_t clock) {
    close_all(clock);
    size_t depth = depth_now(), count = 0;
    uint64_t outer = innermost()->frame.address;
    for (struct interpreter_frame each = frame; each.address && each.address != outer; count++)
        each = INTERPRETER->caller(BUILD, each.address);
    for (size_t i = count; i; i--, frame = INTERPRETER->caller(BUILD, frame.address))
        activation_at(depth + i)->frame = frame;
    while (count--) open(innermost()[1].frame, clock);
}

// Between two reports there is nearly always one call or one return at most.
static __attribute__((noinline)) void change_to(struct interpreter_frame frame, uint64_t clock) {
    if (CALLS->top->kind == FRAME_INTERPRETED && frame.address == innermost()[-1].frame.address) {
        calls_close_interpreted(clock);
        return;
    }
    struct interpreter_frame caller = frame.address ? INTERPRETER->caller(BUILD, frame.address) : frame;
    if (caller.address == innermost()->frame.address) {
        move(caller);
        open(frame, clock);
    } else {
        open_anew(frame, clock);
    }
}

hot_inline void follow(bool wants_line, uint64_t clock) {
    if (unlikely(CALLS->top->kind != FRAME_INTERPRETED) && !return_to_loop(clock)) return;
    if (unlikely(RUN->interpreter.has_compiled_code)) return close_all(clock);
    struct interpreter_frame frame = INTERPRETER->innermost(BUILD, innermost()->thread);
    if (unlikely(frame.address != innermost()->frame.address)) change_to(frame, clock);
    if (wants_line && frame.address == innermost()->frame.address) move(frame);
}

void interpreted_before_bytecode(uint64_t clock) { follow(false, clock); }

void interpreted_before_call(uint64_t clock) {
    follow(true, clock);
    contexts_charge_interpreted(clock);
}

void interpreted_update_line(void) {
    if (CALLS->top->kind != FRAME_INTERPRETED) return;
    struct interpreter_frame frame = INTERPRETER->innermost(BUILD, innermost()->thread);
    if (frame.address == innermost()->frame.address) move(frame);
}
