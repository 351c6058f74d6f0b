#include "memq/analyses/variables/frames.h"

#include "memq/analyses/variables/touches.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/run/threads.h"
#include "memq/tool/valgrind/valgrind.h"

enum { NEAR_FRAMES = 12, ANSWER_BITS = 13 };

// An open call, and where its function is now.
struct activation {
    const struct frame *frame;
    uint64_t code;  // 0 when unknown
    uint64_t sp;    // 0 when it says nothing of where variables are
    bool is_accessor;
};

// Code that takes its arguments by reference meets the frames of many callers. Each answer holds for one
// access site, call, pair of functions around that call, and pair of distances from their frames.
static struct answer {
    uint64_t site_and_call, functions, distances;
    struct touch *touch;
} answers[1 << ANSWER_BITS] __attribute__((aligned(32)));

// The thread whose stack was last looked at while it waits.
static struct {
    const struct shadow_stack *context;
    struct activation top;
} waiting;

void frames_resume(void) { waiting.context = NULL; }

hot_inline const struct function_homes *homes_of_frame(const struct frame *frame) {
    static const struct function_homes none;
    return frame->edge && frame->sp != UINT64_MAX ? homes_of_function(frame->edge->callee - FUNCTIONS)
                                                  : &none;
}

hot_inline uint64_t start_of(const struct home *home, const struct activation *at) {
    uint64_t anchor = home->kind == HOME_FRAME ? at->frame->sp + RETURN_ADDRESS_SIZE : at->sp;
    return ((anchor - home->lead) & ~(uint64_t)home->slack) + home->start;
}

// A variable that moves is in its slot only after the instruction that stores it there. Its slot may also be
// that of a fixed variable with the same value. Narrows `same` to addresses that would get the same answer.
static const struct home *search_frame(const struct probe *probe, struct home_list homes,
                                       const struct activation *at, uint64_t address, struct span *same) {
    const struct home *found = NULL;
    uint64_t after = at->code + (at->is_accessor && probe->is_write ? probe->length : 0);
    for (const struct home *home = homes.first; home < homes.end; home++) {
        uint64_t code = home->is_fixed ? at->code : after;
        if (code < home->code_start || code >= home->code_end) continue;
        uint64_t start = start_of(home, at), end = start + home->size;
        same->start = max_u64(same->start, end <= address ? end : start <= address ? start : 0);
        same->end = min_u64(same->end, start > address ? start : end > address ? end : UINT64_MAX);
        if (address - start >= home->size) continue;
        if (home->is_fixed) return home;
        if (!found) found = home;
    }
    return found;
}

static bool still_holds(const struct known_slot *slot, const struct function_homes *homes,
                        const struct activation *at, uint64_t address) {
    if (slot->first_home != homes->list.first || slot->code != at->code || !at->code) return false;
    if (homes->is_realigned)
        return slot->home && slot->home->is_fixed && address - start_of(slot->home, at) < slot->home->size;
    return address - at->frame->sp - slot->distances.start < slot->distances.end - slot->distances.start;
}

static struct touch *touch_in_frame(struct probe *probe, const struct activation *at, uint64_t address) {
    const struct function_homes *homes = homes_of_frame(at->frame);
    uint64_t sp = at->frame->sp;
    if (homes->list.first == homes->list.end || (int64_t)(address - sp) >= homes->reach) return NO_TOUCH;
    if (!still_holds(&probe->slot, homes, at, address)) {
        struct span same = {0, UINT64_MAX};
        const struct home *home = search_frame(probe, homes->list, at, address, &same);
        // A callee's own frame is tried before its caller's, and a miss there must not evict the hit.
        if (!home && address > sp) return NO_TOUCH;
        probe->slot =
            (struct known_slot){homes->list.first, at->code, {same.start - sp, same.end - sp}, home};
    }
    const struct home *home = probe->slot.home;
    if (!home) return NO_TOUCH;
    uint64_t offset = address - start_of(home, at);
    return touch_in(probe, home, offset, home->size - offset);
}

// The innermost of the frames from `outermost` to `top` that began at or above `address`.
static __attribute__((noinline)) const struct frame *frame_above(const struct frame *outermost,
                                                                 const struct frame *top, uint64_t address) {
    while (outermost < top) {
        const struct frame *middle = top - (top - outermost) / 2;
        if (middle->sp >= address)
            outermost = middle;
        else
            top = middle - 1;
    }
    return outermost;
}

static struct activation caller_of(const struct frame *callee) {
    return (struct activation){callee - 1, LOCATIONS[callee->location].address,
                               callee->sp + RETURN_ADDRESS_SIZE, false};
}

// What a call passes on the stack lies in the caller's frame, but is the callee's parameter. `callee` is the
// last of the tail calls from `owner`'s call. Sets whether the touch depends on no more than an answer does.
static struct touch *touch_in_caller(struct probe *probe, const struct activation *top,
                                     const struct frame *owner, const struct frame *callee, uint64_t address,
                                     bool *lasts) {
    const struct function_homes *homes = homes_of_frame(callee);
    bool is_beyond = (int64_t)(address - callee->sp) >= homes->reach;
    *lasts = is_beyond && !homes_of_frame(owner)->is_realigned;
    struct activation inner = callee == top->frame ? *top : caller_of(callee + 1),
                      outer = caller_of(owner + 1);
    struct touch *touch = is_beyond ? NO_TOUCH : touch_in_frame(probe, &inner, address);
    return touch != NO_TOUCH ? touch : touch_in_frame(probe, &outer, address);
}

static __attribute__((noinline)) void record_unanswered(struct probe *probe, const struct activation *top,
                                                        const struct frame *owner, const struct frame *callee,
                                                        uint64_t address, struct answer *answer) {
    bool lasts;
    (answer->touch = touch_in_caller(probe, top, owner, callee, address, &lasts))->count++;
    // A system call's accesses vary in size.
    if (!lasts || ACCESS_SITES[probe->access_site].kind == ACCESS_KERNEL ||
        owner->sp - callee->sp > UINT32_MAX)
        answer->site_and_call = 0;
}

// For an address above the innermost frame.
hot_inline void record_in_caller(struct probe *probe, const struct frame *outermost,
                                 const struct activation *top, uint64_t address) {
    const struct frame *owner = top->frame - 1, *callee;
    if (top->frame - outermost > NEAR_FRAMES && top->frame[-NEAR_FRAMES].sp < address)
        owner = frame_above(outermost, top->frame - NEAR_FRAMES, address);
    while (owner->sp < address) owner--;
    for (callee = owner + 1; callee < top->frame && callee[1].sp == callee->sp;) callee++;
    uint64_t site_and_call = (uint64_t)probe->access_site << 32 | owner[1].location;
    uint64_t functions =
        (owner->edge ? (uint64_t)owner->edge->callee << 32 : 0) ^ (uint64_t)callee->edge->callee;
    uint64_t distances = (owner->sp - address) << 32 | (address - callee->sp);
    struct answer *answer =
        &answers[(site_and_call + (distances << 12)) * 0x9e3779b97f4a7c15 >> (64 - ANSWER_BITS)];
    if (likely(answer->site_and_call == site_and_call && answer->functions == functions &&
               answer->distances == distances)) {
        answer->touch->count++;
        return;
    }
    *answer = (struct answer){site_and_call, functions, distances, NULL};
    record_unanswered(probe, top, owner, callee, address, answer);
}

void frames_record(uint64_t address, struct probe *probe, uint64_t sp) {
    struct activation top = {CALLS->top, probe->address, probe->moves_stack ? 0 : sp, true};
    if (address <= top.frame->sp)
        touch_in_frame(probe, &top, address)->count++;
    else
        record_in_caller(probe, CALLS->running->frames, &top, address);
}

struct touch *frames_find_lasting(uint64_t address, struct probe *probe) {
    struct activation top = {CALLS->top, probe->address, 0, true};
    if (address > top.frame->sp || top.frame->sp == UINT64_MAX || homes_of_frame(top.frame)->is_realigned)
        return NULL;
    return touch_in_frame(probe, &top, address);
}

static struct activation top_of_other_thread(const struct shadow_stack *context) {
    struct activation top = {.frame = context->top};
    ThreadId tid;
    Addr low, high;
    for (VG_(thread_stack_reset_iter)(&tid); VG_(thread_stack_next)(&tid, &low, &high);)
        if (low <= top.frame->sp && low + STACK_RED_ZONE >= context->lowest && top.frame->sp <= high)
            top.code = VG_(get_IP)(tid), top.sp = low;
    return top;
}

bool frames_record_in_waiting_stack(uint64_t address, struct probe *probe, const struct object *stack) {
    bool is_own = stack->thread_id == NOW->thread;
    const struct shadow_stack *context =
        is_own ? CALLS->running->interrupted : THREADS[stack->thread_id].shadow_stack;
    while (context && address >= context->base) context = context->interrupted;
    if (!context || address + STACK_RED_ZONE < context->lowest) return false;
    if (is_own || waiting.context != context) {
        waiting.top = is_own ? (struct activation){.frame = context->top} : top_of_other_thread(context);
        waiting.context = is_own ? NULL : context;
    }
    if (address <= context->top->sp)
        touch_in_frame(probe, &waiting.top, address)->count++;
    else
        record_in_caller(probe, context->frames, &waiting.top, address);
    return true;
}
