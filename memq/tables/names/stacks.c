// The tables behind `frames` and every Place.
//
// A stack is saved as a JSON list of frame ids, which takes one row where a row per frame would take dozens.
#include "memq/tables/names/stacks.h"

#include <stdlib.h>

#include "memq/common/place.h"
#include "memq/recording/code/interpreted.h"
#include "memq/recording/run/threads.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/interpreter_builds.h"
#include "memq/tables/names/portable_stacks.h"
#include "memq/tables/names/thread_stacks.h"

uint32_t stacks_next_frame(struct frame_walk *walk) {
    if (walk->next == walk->end) {
        if (walk->depth == walk->stack->depth || walk->is_in_main) return 0;
        struct frame_span span = names.locations.items[walk->stack->locations[walk->depth]];
        if (span.is_start_up && walk->depth) return 0;
        walk->depth++;
        walk->is_in_main = span.is_main;
        walk->next = span.first;
        walk->end = span.first + span.count;
    }
    return walk->next++;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash_mix(hash, 0);
}

static ARRAY(struct stack_summary) summaries;
static ARRAY(uint64_t) place_hashes;
static ARRAY(uint32_t) call_ranks;  // by location, plus one; 0 until it is known

static uint64_t hash_function(const char *name, const char *file) {
    return hash_text(hash_text(1, name), file ? basename(file) : NULL);
}

static uint64_t hash_frame(const struct source_frame *frame) {
    const struct place *place = &names.places.items[frame->place];
    uint64_t *hash = &place_hashes.items[frame->place];
    if (!*hash) *hash = hash_function(place->function, place->file);
    return *hash;
}

static bool rank_call(uint32_t id) {
    uint32_t module = FUNCTIONS[LOCATIONS[id].function].module, rank = 0;
    struct binary *binary = interpreter_owns_module(module) ? NULL : binaries_of(module);
    binaries_lock();
    bool succeeded = !binary || binary_info(binary)->is_runtime ||
                     binary_call_rank(binary, LOCATIONS[id].address - MODULES[module].bias, &rank);
    binaries_unlock();
    if (succeeded) call_ranks.items[id] = rank + 1;
    return succeeded;
}

static bool rank_calls(const struct stack *stack) {
    for (uint32_t depth = 0; depth < stack->depth; depth++)
        if (!call_ranks.items[stack->locations[depth]] && !rank_call(stack->locations[depth])) return false;
    return true;
}

// Templates and Rust generics are the library's code in the program's binary. Unoptimised, they are many
// frames deep. Optimised and without debug info, they hide the program's code that was inlined into them.
static bool is_in_program(const struct stack *stack, uint32_t depth) {
    const struct binary_info *info =
        binaries_info(FUNCTIONS[LOCATIONS[stack->locations[depth]].function].module);
    return info && !info->is_runtime;
}

// The program's own operator new, or the library's, may get its memory from malloc through some helpers. All
// that is the allocator. Returns how many frames lie inside the function that the program called.
static uint32_t count_inner_frames(const struct stack *stack) {
    enum { MAX_HELPERS = 4 };
    struct frame_walk walk = {.stack = stack};
    uint32_t inner = 0;
    for (uint32_t id, count = 0; count <= inner + MAX_HELPERS + 1 && (id = stacks_next_frame(&walk)); count++)
        if (names.frames.items[id].is_entry_point) inner = count;
    return names.frames.items[names.locations.items[stack->locations[0]].first].is_allocator ? inner : 0;
}

// Which frames the runtime has depends on whether its debug info is installed, so of those only the name that
// the program calls is part of the fingerprint. An interpreter's native frames depend on how often the code
// has run, and its allocator on what was freed before, so they are none of it.
static struct stack_summary summarise(const struct stack *stack, bool is_portable) {
    struct stack_summary summary = {0};
    struct place_choice choice = {0};
    uint32_t last_place = 0;
    bool is_from_libc = false, passes_program = false;
    const char *called = NULL;
    struct frame_walk walk = {.stack = stack};
    for (uint32_t inner = count_inner_frames(stack); inner; inner--) stacks_next_frame(&walk);
    for (uint32_t id, depth = max_u64(walk.depth, 1); (id = stacks_next_frame(&walk)); depth = walk.depth) {
        const struct binary_function *hidden =
            is_portable && walk.depth > depth ? portable_stack_hidden_callee(stack, depth) : NULL;
        if (hidden && !hidden->is_runtime)
            summary.fingerprint =
                hash_mix(hash_text(summary.fingerprint, called), hash_function(hidden->name, hidden->file));
        if (hidden) called = hidden->is_runtime ? hidden->name : NULL;
        const struct source_frame *frame = &names.frames.items[id];
        const char *function = names.places.items[frame->place].function;
        if (!summary.allocator && (!frame->inlined || frame->is_entry_point)) summary.allocator = function;
        bool is_system_call = walk.depth == 1 && frame->is_runtime;  // such as mmap
        bool is_allocator = frame->is_allocator || frame->is_forwarder || is_system_call;
        bool is_library = frame->is_runtime || frame->is_entry_point;
        if (!choice.place) is_from_libc = !is_allocator && frame->is_in_libc;
        if (!choice.is_own && !is_allocator && !frame->address && !frame->is_runtime)
            summary.fingerprint += interpreted_rank(&LOCATIONS[stack->locations[walk.depth - 1]]);
        summary.is_interpreters |= !choice.is_own && frame->is_interpreter;
        place_consider(&choice, frame->place, is_allocator, frame->is_runtime, !frame->address);
        if (!is_library)
            summary.fingerprint = hash_mix(hash_text(summary.fingerprint, called), hash_frame(frame));
        called = is_library && !frame->is_interpreter ? function : NULL;
        if (!is_library && !frame->inlined)
            summary.fingerprint += call_ranks.items[stack->locations[walk.depth - 1]] - 1;
        passes_program |= !is_allocator && is_in_program(stack, walk.depth - 1);
        summary.is_meant_to_leak |= walk.depth <= 4 && !strcmp(function, "MallocExtension::Register");
        last_place = frame->place;
    }
    summary.place = choice.place ? choice.place : last_place;
    summary.is_cut = stack->is_cut && !walk.is_in_main && walk.depth == stack->depth;
    summary.is_changeable = (choice.is_own || (passes_program && !summary.is_interpreters)) && !is_from_libc;
    summary.is_changeable &= !(stack->is_import && summary.is_interpreters);
    if (!choice.is_own && !(is_portable && summary.is_interpreters))
        summary.fingerprint = hash_text(summary.fingerprint, names.places.items[summary.place].function);
    if (!summary.is_interpreters) summary.fingerprint = hash_text(summary.fingerprint, summary.allocator);
    return summary;
}

static bool summarise_new_stacks(void) {
    if (!ARRAY_EXTEND(&place_hashes, names.places.count) ||
        !ARRAY_EXTEND(&call_ranks, names.locations.count) || !ARRAY_EXTEND(&summaries, 1))
        return false;
    while (summaries.count < STACK_COUNT) {
        const struct stack *stack = &STACKS[summaries.count];
        struct stack portable;
        if (!rank_calls(stack) || !portable_stack(stack, &portable)) return false;
        struct stack_summary summary = summarise(stack, false);
        summary.portable_fingerprint = summarise(&portable, true).fingerprint;
        if (!ARRAY_PUSH(&summaries, summary)) return false;
    }
    return true;
}

// Stacks never change, so summaries outlast the snapshot. The array grows only on a snapshot's first call.
const struct stack_summary *stacks_summary(uint32_t stack) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static size_t known;
    if (__atomic_load_n(&known, __ATOMIC_ACQUIRE) >= max_u64(STACK_COUNT, 1)) return &summaries.items[stack];
    pthread_mutex_lock(&lock);
    bool is_done = summarise_new_stacks();
    if (is_done) __atomic_store_n(&known, summaries.count, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    return is_done ? &summaries.items[stack] : NULL;
}

struct picoql_value stacks_place(uint32_t stack) {
    const struct stack_summary *summary = stacks_summary(stack);
    return summary ? picoql_integer(summary->place) : out_of_memory();
}

static char *append_number(char *end, uint32_t number) {
    char digits[10];
    size_t count = 0;
    do digits[count++] = '0' + number % 10;
    while (number /= 10);
    while (count) *end++ = digits[--count];
    return end;
}

static pthread_key_t text_key;

static void create_text_key(void) { pthread_key_create(&text_key, free); }

// Room for a value, which lasts until this thread's next call.
static char *text_buffer(size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_text_key);
    char *text = realloc(pthread_getspecific(text_key), size);
    if (text) pthread_setspecific(text_key, text);
    return text;
}

static struct frame_walk walk_of(const struct stack *stack) {
    if (!thread_stacks_id(stack)) return (struct frame_walk){.stack = stack};
    struct frame_span span = ((const struct thread_stack *)stack)->innermost;
    return (struct frame_walk){stack, 0, span.first, span.first + span.count, span.is_main};
}

static struct picoql_value frame_list(const struct stack *stack) {
    struct frame_walk walk = walk_of(stack);
    size_t count = walk.end - walk.next;
    for (uint32_t i = 0; i < stack->depth; i++) count += names.locations.items[stack->locations[i]].count;
    char *text = text_buffer(count * sizeof "4294967295" + 1), *end = text;
    if (!text) return out_of_memory();
    for (uint32_t id; (id = stacks_next_frame(&walk)); end = append_number(end + 1, id))
        *end = end == text ? '[' : ',';
    *end++ = ']';
    return picoql_text_n(text, end - text);
}

static const void *find_stacks(void *context, int64_t id) {
    (void)context;
    if (id > THREAD_STACK_IDS) return thread_stacks_of(id - THREAD_STACK_IDS);
    return id > 0 && id < STACK_COUNT ? &STACKS[id] : NULL;
}

// The recorder's, and then the threads'. `state` is the last id.
static const void *next_stack(struct picoql_scan *scan, void *state) {
    (void)scan;
    int64_t *id = state;
    if (++*id < STACK_COUNT) return &STACKS[*id];
    for (*id = max_u64(*id, THREAD_STACK_IDS + 1); *id - THREAD_STACK_IDS < THREAD_COUNT; ++*id)
        if (find_stacks(NULL, *id)) return find_stacks(NULL, *id);
    return NULL;
}

COLUMN(stack_id, struct stack, picoql_integer(thread_stacks_id(row) ? thread_stacks_id(row) : row - STACKS))
COLUMN(stack_frames, struct stack, frame_list(row))

const struct picoql_table stacks_table = {
    .name = "_stacks",
    .cursor = {.state_size = sizeof(int64_t), .next = next_stack},
    .merge = ROWS_INTERNED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, stack_id, NULL, .unique = true, .find = find_stacks, MERGE_ID),
        PICOQL_COMPUTED("frame_ids", PICOQL_TEXT, stack_frames, NULL, MERGE_KEY, .references = "_frames")),
};

ROWS_BY_ID(frames, names.frames.items, names.frames.count)
COLUMN(frame_id, struct source_frame, picoql_integer(row - names.frames.items))

// A frame is saved only if a stack has it, which most calls never come to.
static bool mark_used_frames(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    bool *is_used = *(bool **)data = calloc(names.frames.count, sizeof *is_used);
    int64_t last = 0;
    for (const struct stack *stack; is_used && (stack = next_stack(NULL, &last));) {
        struct frame_walk walk = walk_of(stack);
        for (uint32_t id; (id = stacks_next_frame(&walk));) is_used[id] = true;
    }
    return is_used;
}

static struct derived used_frames = DERIVED(bool *, mark_used_frames, free_first_member);

static bool is_unused(void *context, const void *row) {
    bool *const *is_used = derived_get(&used_frames, context, NULL);
    return is_used && !(*is_used)[(const struct source_frame *)row - names.frames.items];
}

const struct picoql_table frames_table = {
    .name = "_frames",
    .array = list_frames,
    .skip = is_unused,
    .merge = ROWS_INTERNED,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, frame_id, NULL, .unique = true, .find = find_frames, MERGE_ID),
        PICOQL_INT_AS("place_id", struct source_frame, place, NULL, MERGE_KEY, .references = "_places"),
        PICOQL_STRING(struct source_frame, module,
                      "The path of the binary; NULL for generated and for Python code.", MERGE_KEY),
        PICOQL_INT(struct source_frame, address,
                   "Of the call instruction; in an allocator's frame, of its entry. NULL for Python code.",
                   PICOQL_NULL_IF(0), MERGE_KEY),
        PICOQL_INT(struct source_frame, inlined, "1 if the function was inlined into the next frame's.",
                   MERGE_KEY),
        PICOQL_INT_AS("in_runtime", struct source_frame, is_runtime,
                      "1 in the C, C++ or Rust library, wherever it was inlined, and in Python and its "
                      "standard library.",
                      MERGE_KEY),
        PICOQL_INT(struct source_frame, is_forwarder, NULL, MERGE_KEY),
        PICOQL_INT_AS("in_allocator", struct source_frame, is_allocator,
                      "1 in the allocator, and in what the tool's --alloc-fn names.", MERGE_KEY),
        PICOQL_STRING(struct source_frame, language, NULL, MERGE_LABEL)),
};

ROWS_BY_ID(places, names.places.items, names.places.count)
COLUMN(place_id, struct place, picoql_integer(row - names.places.items))

const struct picoql_table places_table = {
    .name = "_places",
    .array = list_places,
    .merge = ROWS_INTERNED_ANEW,
    .columns = PICOQL_COLUMNS(
        PICOQL_COMPUTED("id", PICOQL_INTEGER, place_id, NULL, .unique = true, .find = find_places, MERGE_ID),
        PICOQL_STRING(struct place, function, "The innermost function, inlined or not.", MERGE_KEY),
        PICOQL_STRING(
            struct place, file,
            "The full path of the source file, unless its debug info has only a relative one, as in Debian's "
            "libraries. NULL without debug info.",
            MERGE_KEY),
        PICOQL_INT(struct place, line, "The line in that file.", PICOQL_NULL_IF(0), MERGE_KEY)),
};
