#include "memq/recording/calls/write/switches.h"

#include "memq/arch/arch.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/write/shadow.h"

enum {
    // A switch pushes and pops a few registers, so a stack is resumed near where it was left, not at it.
    SWITCH_SLACK = 256,
    // An unwinding lands where a call was made, give or take its arguments. Further off, it is a
    // coroutine's stack that lies inside a frame.
    LANDING_SLACK = 2048,
};

// Of the calls from `top` outwards, the outermost that lies below `sp`. The first must.
static const struct frame *call_below(const struct frame *top, uint64_t sp) {
    while (top[-1].sp < sp) top--;
    return top;
}

// How far `sp` lies above the place of one of the calls from `top` outwards.
static uint64_t distance_from_a_call(const struct frame *top, uint64_t sp) {
    if (sp <= top->sp) return 0;
    uint64_t distance = sp - call_below(top, sp)->sp;
    return distance - min_u64(distance, RETURN_ADDRESS_BYTES);
}

static bool holds(const struct shadow_stack *shadow_stack, uint64_t low, uint64_t sp) {
    return sp + SWITCH_SLACK >= low && sp <= shadow_stack->base + SWITCH_SLACK;
}

static void suspend_running(uint64_t sp) {
    CALLS->running->suspended_sp = sp;
    uint64_t start = min_u64(sp, CALLS->running->base) - SWITCH_SLACK;
    struct range *stale = ranges_floor(&CALLS->suspended, start);
    if (stale && stale->start == start) {
        switches_abandon((struct shadow_stack *)stale->value);
        ranges_remove(&CALLS->suspended, start);
    }
    ranges_insert(&CALLS->suspended, start, CALLS->running->base + SWITCH_SLACK, (uint64_t)CALLS->running);
}

static struct shadow_stack *take_suspended(uint64_t sp) {
    struct range *range = ranges_floor(&CALLS->suspended, sp);
    if (!range || sp > range->end) return NULL;
    struct shadow_stack *shadow_stack = (struct shadow_stack *)range->value;
    if (distance_from_a_call(shadow_stack->top, sp) > LANDING_SLACK) return NULL;
    ranges_remove(&CALLS->suspended, range->start);
    return shadow_stack;
}

// What a stack held is out of the program's reach once the stack is out of use.
static void retire_stack(const struct shadow_stack *shadow_stack) {
    const struct object *host = address_map_with_id(shadow_stack->host_id, shadow_stack->base - 1);
    if (!host) return;
    ranges_paint(&STACK_WRITES->retired, max_u64(shadow_stack->lowest - STACK_RED_ZONE, object_address(host)),
                 min_u64(shadow_stack->end, host->end), shadow_stack->left_in);
}

static void leave_handler(uint64_t clock) {
    struct shadow_stack *handler = CALLS->running;
    calls_switch(handler->interrupted, clock);
    retire_stack(handler);
    shadow_stack_destroy(handler);
}

// As siglongjmp does.
static bool leave_handlers_for(uint64_t sp, uint64_t clock) {
    const struct shadow_stack *handler = CALLS->running;
    while (handler->interrupted && !holds(handler->interrupted, handler->interruption.sp, sp))
        handler = handler->interrupted;
    const struct shadow_stack *target = handler->interrupted;
    while (target && CALLS->running != target) leave_handler(clock);
    return target;
}

static struct shadow_stack *begin_stack(uint64_t sp) {
    struct shadow_stack *shadow_stack = shadow_stack_create(sp);
    shadow_stack->host_id = address_map_note_stack(sp);
    shadow_stack->begun_in = CALLS->top->edge;
    return shadow_stack;
}

void switches_stack_pointer_set(uint64_t old_sp, uint64_t sp, uint64_t clock) {
    uint64_t frame_end = min_u64(CALLS->top->sp, CALLS->running->base + SWITCH_SLACK);
    if (sp <= frame_end && sp + SWITCH_SLACK >= old_sp) return;

    calls_depart(clock);
    const struct edge *left = CALLS->top->edge;
    bool is_above = CALLS->top->sp < sp && sp <= CALLS->running->base + SWITCH_SLACK;
    uint64_t distance = is_above ? distance_from_a_call(CALLS->top, sp) : UINT64_MAX;
    if (distance && !leave_handlers_for(sp, clock)) {
        struct shadow_stack *next = take_suspended(sp);
        // A frame of variable size may be set up through another register.
        bool grows_frame =
            sp < old_sp && CALLS->running->is_native && address_map_is_thread_stack(sp, old_sp);
        if (!next && !grows_frame && distance > LANDING_SLACK) next = begin_stack(sp);
        if (next) {
            suspend_running(old_sp);
            calls_switch(next, clock);
            // Back at its base, the stack serves a new coroutine.
            if (!next->is_native && sp >= next->base) {
                calls_unwind(UINT64_MAX, clock);
                retire_stack(next);
                CALLS->lowest = next->base;
                shadow_stack_renew(next);
                next->frames[1].edge = NULL;
                next->host_id = address_map_note_stack(sp);
            }
        } else if (sp < old_sp) {
            CALLS->top->opened_in = 0;  // It may have gone back down to frames that a longjmp left.
        }
    }
    calls_unwind(sp, clock);
    if (left && left != CALLS->top->edge) left->callee->leaves_its_frame = true;
}

void switches_stack_pointer_moved(uint64_t old_sp, uint64_t sp, uint64_t clock) {
    const struct frame *top = CALLS->top;
    bool stays_near = top->sp < sp && sp - top->sp <= LANDING_SLACK;
    if (!stays_near || !calls_raise(sp)) switches_stack_pointer_set(old_sp, sp, clock);
}

bool switches_stack_is_unused(void) {
    const struct shadow_stack *shadow_stack = CALLS->running;
    return CALLS->top == shadow_stack->frames && !shadow_stack->is_native && !shadow_stack->interrupted;
}

void switches_landed_in(const struct function *function, uint64_t sp, uint64_t clock) {
    const struct range *range = ranges_floor(&CALLS->suspended, sp);
    if (!range || sp > range->end) return;
    struct shadow_stack *unused = CALLS->running, *shadow_stack = (struct shadow_stack *)range->value;
    if (sp <= shadow_stack->top->sp) return;
    const struct edge *open = call_below(shadow_stack->top, sp)[-1].edge;
    if (!open || open->callee != function) return;
    ranges_remove(&CALLS->suspended, range->start);
    calls_switch(shadow_stack, clock);
    shadow_stack_destroy(unused);
    calls_unwind(sp, clock);
}

// The function that switched calls its own caller: that is how __morestack runs the rest of it.
void switches_note_first_call(uint32_t caller, const struct function *callee) {
    const struct edge *switcher = CALLS->running->begun_in;
    if (switcher && switcher->callee == &FUNCTIONS[caller] && &FUNCTIONS[switcher->caller] == callee)
        RUN->notices |= NOTICE_STACK_MOVED;
}

// A coroutine may start with a return, but not after it has made calls.
void switches_note_return_without_call(void) {
    if (switches_stack_is_unused() && CALLS->top[1].edge) RUN->notices |= NOTICE_STACK_MOVED;
}

void switches_signal_delivered(struct interruption interruption, uint64_t sp) {
    struct shadow_stack *handler = begin_stack(sp);
    handler->interrupted = CALLS->running;
    handler->interruption = interruption;
    handler->end = interruption.frame_end;
    calls_switch(handler, NOW->clock);
    stack_writes_stamp(sp, handler->end - sp);
}

uint64_t switches_signal_returned(uint64_t sp) {
    const struct shadow_stack *handler = CALLS->running;
    if (!handler->interrupted) return 0;
    struct interruption interruption = handler->interruption;
    leave_handler(NOW->clock);
    if (sp == interruption.sp) return interruption.pending;
    switches_stack_pointer_set(interruption.sp, sp, NOW->clock);  // The handler changed its ucontext.
    calls_land(NOW->clock);
    return 0;
}

void switches_abandon(struct shadow_stack *shadow_stack) {
    while (shadow_stack) {
        struct shadow_stack *interrupted = shadow_stack->interrupted;
        retire_stack(shadow_stack);
        shadow_stack_destroy(shadow_stack);
        shadow_stack = interrupted;
    }
}
