#include "memq/recording/calls/write/backtrace.h"

#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/imports.h"
#include "memq/recording/calls/write/interpreted.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"

enum { MAX_LIMIT = 500 };  // Valgrind's, for --num-callers

// One backtrace gives no more frames a prefix, so a deep recursion has about as many prefixes as stacks.
enum { MAX_NEW_PREFIXES = 16 };

// A step is a prefix and a location. With this flag it leads to a stack, and else to a longer prefix.
#define TO_STACK (1U << 31)

static struct map steps;

// A step's place here depends on the locations before it and not on its prefix, so that the processor can
// fetch all of a backtrace's steps at once.
enum { RECENT_STEPS = 4096 };
static struct map_entry recent_steps[RECENT_STEPS];

// By a hash of the calls. Those that lead to the same stacks are one, so recursion does not multiply them.
static struct map prefixes;

// A place in the walk from the innermost call outwards.
struct cursor {
    const struct shadow_stack *shadow_stack;
    struct frame *frame;
};

// Returns the location of the next call, or 0. The first frame of a stack, and the sentinel under it, were
// called from nowhere; but a signal's handler goes on into the code that it interrupted.
hot_inline uint32_t next_call(struct cursor *cursor) {
    if (likely(cursor->frame->location)) return cursor->frame--->location;
    const struct shadow_stack *handler = cursor->shadow_stack;
    if (!handler->interrupted) return 0;
    *cursor = (struct cursor){handler->interrupted, handler->interrupted->top};
    return handler->interruption.location;
}

// The path of all the calls that are left. It recurses once for each nested signal handler.
static uint32_t path_from(struct cursor cursor) {  // NOLINT(misc-no-recursion)
    struct frame *innermost = cursor.frame;
    while (cursor.frame->path == PATH_UNKNOWN && cursor.frame->location) cursor.frame--;
    struct frame *frame = cursor.frame;
    uint32_t path = frame->path;
    if (path == PATH_UNKNOWN) {
        uint32_t interrupted_at = next_call(&cursor);
        path = interrupted_at ? stacks_extend_path(path_from(cursor), interrupted_at) : PATH_EMPTY;
    }
    while (frame++ < innermost) frame->path = path = stacks_extend_path(path, frame->location);
    return path;
}

// What stacks_intern needs for a stack that has `frame` innermost, but for `locations[0]`.
static struct stack read_calls(struct frame *frame, uint32_t locations[MAX_LIMIT]) {
    uint32_t limit = RUN->settings.stack_limit, exact = limit ? min_u64(limit, MAX_LIMIT) : STACK_EXACT_DEPTH;
    struct cursor cursor = {CALLS->running, frame};
    struct stack key = {.locations = locations, .depth = 1, .outer = PATH_EMPTY};
    while (key.depth < exact && (locations[key.depth] = next_call(&cursor))) key.depth++;
    if (key.depth == exact && limit)
        key.is_cut = next_call(&cursor);
    else if (key.depth == exact)
        key.outer = path_from(cursor);
    return key;
}

static __attribute__((noinline)) uint32_t read_prefix(struct frame *frame) {
    uint32_t locations[MAX_LIMIT];
    struct stack key = read_calls(frame, locations);
    uint64_t hash = hash_mix(0, (uint64_t)key.outer << 1 | key.is_cut);
    for (uint32_t i = 1; i < key.depth; i++) hash = hash_mix(hash, locations[i]);
    uint64_t *id = map_at(&prefixes, hash | 1ULL << 63);
    if (!*id) *id = prefixes.count;
    return *id;
}

static __attribute__((noinline)) uint32_t read_stack(uint32_t innermost) {
    uint32_t locations[MAX_LIMIT];
    locations[0] = innermost;
    struct stack key = read_calls(CALLS->top, locations);
    return stacks_intern(&key);
}

static __attribute__((noinline)) struct map_entry find_step(uint64_t step, struct frame *frame) {
    uint64_t *id = map_at(&steps, step);
    if (!*id) *id = step & TO_STACK ? read_stack(step % TO_STACK) : read_prefix(frame);
    return (struct map_entry){step, *id};
}

hot_inline uint32_t take_step(uint32_t prefix, uint32_t location, struct frame *frame, uint32_t *hash) {
    uint64_t step = (uint64_t)prefix << 32 | location;
    struct map_entry *recent = &recent_steps[(*hash = *hash * 33 + location) % RECENT_STEPS];
    if (unlikely(recent->key != step)) *recent = find_step(step, frame);
    return recent->value;
}

uint32_t calls_backtrace(uint32_t innermost) {
    if (unlikely(RUN->interpreter.has_run)) {
        interpreted_update_line();
        uint32_t abridged = RUN->settings.stack_limit ? 0 : imports_backtrace(innermost);
        if (abridged) return abridged;
    }
    struct frame *top = CALLS->top, *frame = top;
    for (int left = MAX_NEW_PREFIXES; !frame->prefix && frame->location && left; left--) frame--;
    if (unlikely(!frame->prefix)) frame->prefix = read_prefix(frame);
    uint32_t prefix = frame->prefix, hash = prefix;
    while (frame++ < top) frame->prefix = prefix = take_step(prefix, frame->location, frame, &hash);
    return take_step(prefix, innermost | TO_STACK, top, &hash);
}

bool calls_is_open(uint32_t location) {
    const struct frame *frame = CALLS->top;
    for (int i = 0; i < STACK_EXACT_DEPTH && frame->location; i++, frame--)
        if (frame->location == location) return true;
    return false;
}
