#include "memq/recording/calls/write/contexts.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/run/run.h"

// While the clock doubles, the tree can take about a quarter of the room that it has left.
enum { RATIONS_OF_ROOM = 3 };

#define LOOP_LABEL (1U << 31)

static struct {
    struct map children;  // by parent, and function or loop; the roots by thread
    uint64_t next_due;    // the clock from which there may be another context
    uint32_t count;       // of those with a function
    uint32_t imported;    // those of them that are within imports
    bool is_pinned;
} tree;

void contexts_init(uint32_t limit) {
    arena_extend(REGION_CONTEXTS, sizeof *CONTEXTS);
    CALLS->context_limit = limit;
}

void contexts_pin(void) { tree.is_pinned = true; }

static uint64_t key_of(uint32_t parent, uint32_t label) { return (uint64_t)parent << 32 | label; }

static bool has_room(void) { return tree.count < CALLS->context_limit; }

// What imports took is not held against other calls.
static bool is_plentiful(uint32_t parent) {
    uint32_t taken = tree.count - (CONTEXTS[parent].is_importing ? 0 : tree.imported);
    return (uint64_t)taken + tree.count <= CALLS->context_limit;
}

static bool is_due(uint32_t parent, uint64_t clock) {
    return has_room() && (tree.is_pinned || clock >= tree.next_due || is_plentiful(parent));
}

static bool is_importer(uint32_t function) {
    return FUNCTIONS[function].kind == FUNCTION_INTERPRETED && FUNCTIONS[function].source->is_importer;
}

static bool is_of_language(const struct function *function) {
    return function->kind == FUNCTION_INTERPRETED ? function->source->is_runtime
                                                  : function->module == RUN->interpreter.module;
}

static uint32_t append(uint32_t parent, uint32_t function, uint32_t loop) {
    bool is_in_import = CONTEXTS[parent].is_importing;
    struct context context = {
        .parent = parent,
        .thread = NOW->thread,
        .function = function,
        .loop = loop,
        .is_importing = is_in_import || is_importer(function),
        .is_abridged = is_in_import && function && !loop && is_of_language(&FUNCTIONS[function]),
    };
    tree.count += function != 0;
    tree.imported += function && context.is_importing;
    return arena_append(REGION_CONTEXTS, &context, sizeof context);
}

static uint32_t omitted_under(uint32_t parent) {
    if (context_is_omitted(&CONTEXTS[parent])) return parent;
    if (!CONTEXTS[parent].omitted) CONTEXTS[parent].omitted = append(parent, 0, 0);
    return CONTEXTS[parent].omitted;
}

// Each new context puts the next one off, by more as the run gets longer and the room less.
static void ration(uint32_t parent, uint64_t clock) {
    if (!has_room()) return;
    if (!is_plentiful(parent))
        tree.next_due += clock / (CALLS->context_limit - tree.count) * RATIONS_OF_ROOM;
    else
        tree.next_due = clock - min_u64(clock, UINT8_MAX);  // A stub can set the clock back this far.
}

// An interpreter's own functions call each other again for each function that it runs. That is no recursion.
static uint32_t open_context_of(uint32_t function, uint32_t id) {
    bool is_native = FUNCTIONS[function].kind != FUNCTION_INTERPRETED;
    for (; id; id = CONTEXTS[id].parent) {
        if (CONTEXTS[id].function == function && !CONTEXTS[id].loop) return id;
        if (is_native && FUNCTIONS[CONTEXTS[id].function].kind == FUNCTION_INTERPRETED) break;
    }
    return 0;
}

// Where a call from `caller` lies in the tree. All of the importer lies under the outermost import.
static uint32_t parent_for(uint32_t caller, uint32_t function) {
    if (is_importer(function))
        while (CONTEXTS[CONTEXTS[caller].parent].is_importing) caller = CONTEXTS[caller].parent;
    return CONTEXTS[caller].is_abridged ? CONTEXTS[caller].parent : caller;
}

// The first function on a stack always gets a context.
static uint32_t child_of(uint32_t caller, uint32_t function, bool may_add, uint64_t clock) {
    if (context_is_omitted(&CONTEXTS[caller])) return caller;
    uint32_t id = map_get(&tree.children, key_of(caller, function));
    if (likely(id)) return id;
    uint32_t parent = parent_for(caller, function);
    if (parent != caller && (id = map_get(&tree.children, key_of(parent, function)))) return id;
    if (!may_add && CONTEXTS[parent].parent) return omitted_under(parent);
    if (!(id = open_context_of(function, parent))) {
        id = append(parent, function, 0);
        ration(parent, clock);
    }
    return *map_at(&tree.children, key_of(parent, function)) = id;
}

static uint32_t function_of(const struct frame *frame) {
    return (frame->kind == FRAME_INTERPRETED ? frame->interpreted : frame->edge->callee) - FUNCTIONS;
}

static void give_contexts(bool is_rationed, uint64_t clock) {
    if (tree.is_pinned || !context_is_omitted(&CONTEXTS[CALLS->top->context]) || !has_room()) return;
    contexts_charge_interpreted(clock);
    contexts_charge(clock);
    struct frame *frame = CALLS->top;
    while (context_is_omitted(&CONTEXTS[frame->context])) frame--;
    while (frame++ < CALLS->top) {
        bool may_add = is_rationed ? is_due(frame[-1].context, clock) : has_room();
        frame->context = child_of(frame[-1].context, function_of(frame), may_add, clock);
        CONTEXTS[frame->context].entries++;
    }
}

void contexts_complete(uint64_t clock) { give_contexts(false, clock); }

void contexts_sample(uint64_t clock) {
    if (CALLS->running && is_due(CALLS->top->context, clock)) give_contexts(true, clock);
}

uint32_t contexts_for_call(uint32_t function, uint64_t clock) {
    contexts_sample(clock);
    return child_of(CALLS->top->context, function, is_due(CALLS->top->context, clock), clock);
}

static __attribute__((noinline)) void prepare_for_new_context(struct edge *edge, uint64_t clock) {
    uint32_t id = contexts_for_call(edge->callee - FUNCTIONS, clock);
    // It may get its own later. The interpreter's calls must be seen for contexts_charge_interpreted.
    bool is_final =
        !context_is_omitted(&CONTEXTS[id]) || (!has_room() && edge->caller != RUN->interpreter.loop);
    edge->recent.caller_context = CALLS->top->context | (is_final ? 0 : CONTEXT_NOT_FINAL);
    edge->recent.context = id;
}

void contexts_prepare_edge(struct edge *edge, uint64_t clock) {
    struct recent_calls recent = edge->recent;
    edge->recent.count = edge->recent.leaf_instructions = 0;
    recent_calls_add(&recent, &CONTEXTS[recent_caller(&recent)], &CONTEXTS[recent.context]);
    edge->earlier_calls += recent.count;
    edge->inclusive.total += recent.leaf_instructions;
    edge->callee->inclusive.total += recent.leaf_instructions;

    edge->recent.caller_context = CALLS->top->context;
    edge->recent.context = map_get(&tree.children, key_of(CALLS->top->context, edge->callee - FUNCTIONS));
    if (unlikely(!edge->recent.context)) prepare_for_new_context(edge, clock);
}

// A call of the allocator counts for the caller, which may have a context.
struct context *contexts_note_omitted_allocation(uint64_t size) {
    const struct frame *frame = CALLS->top;
    while (frame[-1].edge && FUNCTIONS[function_of(frame)].allocator.id) frame--;
    struct context *context = &CONTEXTS[frame->context];
    if (context_is_omitted(context)) {
        ++*map_at(&CALLS->omitted_allocs, function_of(frame));
        *map_at(&CALLS->omitted_bytes, function_of(frame)) += size;
    }
    return context;
}

uint32_t contexts_for_loop(uint32_t parent, uint32_t loop) {
    uint64_t key = key_of(parent, LOOP_LABEL | loop);
    uint32_t id = map_get(&tree.children, key);
    if (likely(id)) return id;
    if (has_room()) return *map_at(&tree.children, key) = append(parent, CONTEXTS[parent].function, loop);
    omitted_under(parent);  // It shows that the tree lacks something.
    return 0;
}

void contexts_adopt_stack(uint64_t clock) {
    uint64_t *root = map_at(&tree.children, key_of(0, NOW->thread));
    if (!*root) *root = append(0, 0, 0);
    struct frame *frame = CALLS->running->frames;
    frame->context = *root;
    while (frame++ < CALLS->top)
        frame->context =
            child_of(frame[-1].context, function_of(frame), is_due(frame[-1].context, clock), clock);
}
