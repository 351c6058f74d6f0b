#include "memq/tables/leaks/dead_frames.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/stack_writes.h"
#include "memq/tables/base/snapshot.h"
#include "memq/tables/names/names.h"

enum { WORD = sizeof(uint64_t) };

// Adds the words in [start, end) that have not been written since `generation` began.
static bool add_stale(struct dead_frames *dead, uint64_t start, uint64_t end, uint64_t generation) {
    for (start = round_up(start, WORD); start + WORD <= end; start += WORD) {
        struct span stale = {start, start};
        while (stale.end + WORD <= end && stack_writes_latest(stale.end) < generation) stale.end += WORD;
        if (stale.start < stale.end && !ARRAY_PUSH(&dead->spans, stale)) return false;
        start = stale.end;
    }
    return true;
}

// `in_use` is the lowest address that its code may still read. Below that, the program can have put the
// memory to another use only while the shadow stack did not run.
static bool add_context(struct dead_frames *dead, const struct shadow_stack *shadow_stack, uint64_t in_use) {
    const struct object *host = address_map_with_id(shadow_stack->host_id, shadow_stack->base - 1);
    if (!host) return true;
    bool is_running = shadow_stack == CALLS->running;
    uint64_t lowest = (is_running ? CALLS->lowest : shadow_stack->lowest) - STACK_RED_ZONE;
    in_use = min_u64(max_u64(in_use, object_address(host)), shadow_stack->base);
    bool is_added = add_stale(dead, max_u64(lowest, object_address(host)), in_use,
                              is_running ? UINT64_MAX : shadow_stack->left_in);
    for (const struct frame *frame = is_running ? CALLS->top : shadow_stack->top;
         is_added && frame > shadow_stack->frames; frame--) {
        is_added = add_stale(dead, in_use, min_u64(frame->sp, shadow_stack->base), frame->opened_in);
        in_use = max_u64(in_use, min_u64(frame->sp, shadow_stack->base));
    }
    return is_added;
}

static bool add_with_interrupted(struct dead_frames *dead, const struct shadow_stack *shadow_stack,
                                 uint64_t in_use) {
    for (; shadow_stack;
         in_use = shadow_stack->interruption.sp - STACK_RED_ZONE, shadow_stack = shadow_stack->interrupted)
        if (!add_context(dead, shadow_stack, in_use)) return false;
    return true;
}

// libc's switches keep nothing in the red zone.
static uint64_t lowest_in_use(const struct shadow_stack *suspended) {
    const struct edge *edge = suspended->top->edge;
    bool is_tidy = edge && names.functions.items[edge->callee - FUNCTIONS].source.is_runtime;
    return suspended->suspended_sp - (is_tidy ? 0 : STACK_RED_ZONE);
}

static void join_overlapping(struct dead_frames *dead) {
    ARRAY_SORT(&dead->spans, compare_addresses);
    struct span *spans = dead->spans.items;
    size_t count = 0;
    for (size_t i = 0; i < dead->spans.count; i++) {
        if (count && spans[i].start <= spans[count - 1].end)
            spans[count - 1].end = max_u64(spans[count - 1].end, spans[i].end);
        else
            spans[count++] = spans[i];
    }
    dead->spans.count = count;
}

bool dead_frames_find(struct dead_frames *dead) {
    const struct ranges *retired = &STACK_WRITES->retired, *suspended = &CALLS->suspended;
    for (const struct range *range = ranges_ceiling(retired, 0); range;
         range = ranges_ceiling(retired, range->end))
        if (!add_stale(dead, range->start, range->end, range->value)) return false;
    for (const struct range *range = ranges_ceiling(suspended, 0); range;
         range = ranges_ceiling(suspended, range->start + 1)) {
        const struct shadow_stack *shadow_stack = (const struct shadow_stack *)range->value;
        if (!add_with_interrupted(dead, shadow_stack, lowest_in_use(shadow_stack))) return false;
    }
    for (uint32_t id = 1; id < THREAD_COUNT; id++) {
        const struct shadow_stack *shadow_stack =
            id == NOW->thread ? CALLS->running : THREADS[id].shadow_stack;
        if (!add_with_interrupted(dead, shadow_stack, THREADS[id].registers[REGISTER_SP] - STACK_RED_ZONE))
            return false;
    }
    join_overlapping(dead);
    return true;
}

void dead_frames_blank(const struct dead_frames *dead, char *copy, uint64_t start, uint64_t end) {
    const struct span *below = ARRAY_FLOOR(&dead->spans, start);
    for (size_t i = below ? below - dead->spans.items : 0; i < dead->spans.count; i++) {
        uint64_t low = max_u64(start, dead->spans.items[i].start),
                 high = min_u64(end, dead->spans.items[i].end);
        if (low >= end) return;
        if (low < high) memset(copy + (low - start), 0, high - low);
    }
}
