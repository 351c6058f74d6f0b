#include "memq/tables/dead_frames.h"

#include <stdlib.h>

#include "memq/tables/instant.h"
#include "memq/tables/names.h"
#include "memq/tables/program_memory.h"

enum {
    MAX_CALL_SIZE = 15,      // of the instruction
    MAX_ABOVE_STACK = 4096,  // what a library of coroutines keeps at the top of a stack's memory
};

// A stack, by the object that holds it.
struct tenant {
    uint64_t host_id;
    struct span dead;
};

struct finder {
    ARRAY(struct tenant) tenants;
    bool has_failed;
};

// The program may have put the memory of a coroutine that it will never resume to another use.
static bool is_intact(const struct context *context) {
    const struct frame *frame = context->top;
    while (frame->kind == FRAME_TAIL) frame--;
    uint64_t return_address;
    return frame->location &&
           program_memory_read(frame->sp, &return_address, sizeof return_address) == sizeof return_address &&
           return_address - LOCATIONS[frame->location].address <= MAX_CALL_SIZE;
}

// libc's switches keep nothing in the red zone.
static uint64_t lowest_in_use(const struct context *suspended) {
    const struct edge *edge = suspended->top->edge;
    bool is_tidy = edge && names.functions.items[edge->callee - FUNCTIONS].source.is_runtime;
    return suspended->suspended_sp - (is_tidy ? 0 : STACK_RED_ZONE);
}

// Only a host that was made for the stack counts: an arena could give the same bytes to anything.
static bool is_made_for(const struct object *host, const struct context *context) {
    if (context->is_native) return host->kind == OBJECT_STACK;
    return host->id == context->host_id && host->end - context->base <= MAX_ABOVE_STACK;
}

static void add(struct finder *finder, const struct context *context, struct span unused) {
    for (; context; context = context->interrupted, unused.end = 0) {
        const struct object *host = placement_innermost(context->base - 1);
        if (!host) continue;
        struct span dead = {max_u64(unused.start - STACK_RED_ZONE, object_address(host)),
                            is_made_for(host, context) ? min_u64(unused.end, context->base) : 0};
        finder->has_failed |= !ARRAY_PUSH(&finder->tenants, (struct tenant){host->id, dead});
    }
}

static void add_all(struct finder *finder) {
    const struct calls *calls = &PROFILE->calls;
    for (const struct range *range = ranges_ceiling(&calls->suspended, 0); range;
         range = ranges_ceiling(&calls->suspended, range->start + 1)) {
        const struct context *context = (const struct context *)range->value;
        add(finder, context, (struct span){context->lowest, is_intact(context) ? lowest_in_use(context) : 0});
    }
    for (uint32_t id = 1; id < THREAD_COUNT; id++) {
        bool is_running = id == PROFILE->threads.running;
        const struct context *context = is_running ? calls->running : THREADS[id].context;
        if (!context) continue;
        uint64_t lowest = is_running ? calls->lowest : context->lowest;
        add(finder, context, (struct span){lowest, THREADS[id].registers[REGISTER_SP] - STACK_RED_ZONE});
    }
}

// Where stacks share a host, one may be using what another has left.
bool dead_frames_find(struct dead_frames *dead) {
    struct finder finder = {0};
    add_all(&finder);
    ARRAY_SORT(&finder.tenants, compare_addresses);
    const struct tenant *first = finder.tenants.items;
    for (size_t i = 0; i < finder.tenants.count; i++) {
        bool shares = (i && first[i - 1].host_id == first[i].host_id) ||
                      (i + 1 < finder.tenants.count && first[i + 1].host_id == first[i].host_id);
        if (!shares && first[i].dead.start < first[i].dead.end)
            finder.has_failed |= !ARRAY_PUSH(&dead->spans, first[i].dead);
    }
    ARRAY_SORT(&dead->spans, compare_addresses);
    free(finder.tenants.items);
    return !finder.has_failed;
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
