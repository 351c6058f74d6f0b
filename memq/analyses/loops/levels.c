#include "memq/analyses/loops/levels.h"

#include "memq/analyses/loops/dependences.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define STATE LOOPS_STATE

enum { INITIAL_LEVELS = 16, INITIAL_HISTORY = 16 };

struct levels_seen levels_seen;
static uint64_t followed;  // the serial of a context

void levels_init(uint32_t max_nodes) {
    arena_extend(REGION_LOOPS_STATE, sizeof *STATE);
    arena_extend(REGION_LOOPS, sizeof *LOOPS);
    arena_extend(REGION_LOOP_NODES, sizeof *NODES);
    STATE->max_nodes = max_nodes;
}

static uint64_t next_tick(void) {
    if (unlikely(STATE->tick == LAST_TICK)) loops_exhaust();
    return STATE->tick += TICK;
}

// A fault can set the clock back by part of a block.
static void charge(uint64_t clock) {
    if (clock <= STATE->charged) return;
    if (STATE->top) NODES[STATE->top->node].instructions += clock - STATE->charged;
    STATE->charged = clock;
}

static void activate(uint32_t loop) {
    struct activity *activity = &LOOPS[loop].activity;
    if (loop && !activity->depth++) activity->since = STATE->charged;
}

static void deactivate(uint32_t loop) {
    struct activity *activity = &LOOPS[loop].activity;
    if (loop && !--activity->depth) activity->total += STATE->charged - activity->since;
}

static uint32_t add_child(uint64_t key, uint32_t parent, uint32_t function, uint32_t loop) {
    uint32_t node = loop ? 0 : parent;
    while (node && (NODES[node].function != function || NODES[node].loop)) node = NODES[node].parent;
    if (!node) {
        struct node child = {
            .parent = parent, .thread = STATE->ladder->thread, .function = function, .loop = loop};
        node = arena_append(REGION_LOOP_NODES, &child, sizeof child);
    }
    return *map_at(&STATE->children, key) = node;
}

// Returns 0 when the tree is full. There is always room for a root.
static __attribute__((noinline)) uint32_t find_child(uint32_t parent, uint32_t function, uint32_t loop) {
    uint64_t key = (uint64_t)(parent ? parent : ~STATE->ladder->thread) << 32 | (loop ? ~loop : function);
    uint32_t node = map_get(&STATE->children, key);
    if (node) return node;
    if (!parent || NODE_COUNT <= STATE->max_nodes) return add_child(key, parent, function, loop);
    STATE->notices |= LOOPS_TREE_FULL;
    return 0;
}

// A root is never cached, as it depends on the thread. Nor is a recursive call, whose node has another
// parent.
hot_inline uint32_t child_of(uint32_t parent, uint32_t function, uint32_t loop) {
    static uint32_t cache[ID_CACHE_SIZE / 4];
    uint32_t *slot = &cache[id_cache_slot(loop ? loop : function, parent) % (ID_CACHE_SIZE / 4)];
    const struct node *cached = &NODES[*slot];
    if (likely(parent && cached->parent == parent && cached->function == function && cached->loop == loop))
        return *slot;
    return *slot = find_child(parent, function, loop);
}

static void *doubled(void *items, size_t size) {
    return __builtin_memcpy(arena_allocate(2 * size), items, size);
}

static __attribute__((noinline)) void grow_ladder(struct ladder *ladder) {
    dependences_drain();
    struct level *old = ladder->levels;
    size_t size = ladder->capacity * sizeof *old;
    ladder->levels = doubled(old, size);
    ladder->capacity *= 2;
    STATE->top = &ladder->levels[ladder->height];
    arena_release(old, size);
}

hot_inline struct level *push(uint32_t function, uint32_t loop, uint64_t frame) {
    struct ladder *ladder = STATE->ladder;
    if (unlikely(ladder->height + 2 == ladder->capacity)) grow_ladder(ladder);
    struct level *parent = STATE->top, *level = parent + 1;
    uint32_t node = parent->owns_node ? child_of(parent->node, function, loop) : 0;
    level->began = level->pass_began = next_tick();
    level[1].began = UINT64_MAX;
    level->new_bytes = 0;
    level->frame = frame;
    level->floor = parent->floor;
    level->function = function;
    level->loop = loop;
    level->nesting = parent->nesting + (loop != 0);
    level->node = node ? node : parent->node;
    level->owns_node = node;
    level->is_testing = level->needs_care = false;
    level->is_recursive = LOOPS[loop].activity.depth;
    level->passes = loop != 0;
    level->pass_clock = STATE->charged;
    level->longest_pass = 0;
    NODES[node].entries++;
    activate(loop);
    publish_fence();
    ladder->height++;
    return STATE->top = level;
}

static __attribute__((noinline)) void take_care(const struct level *level) {
    if (level->owns_node && level_is_disturbed(level, STATE->ladder)) NODES[level->node].is_disturbed = true;
    LOOPS[level->loop].is_disturbed |= level_is_disturbed(level, STATE->ladder);
    dependences_drain();
}

hot_inline void pop(void) {
    if (STATE->top->needs_care) take_care(STATE->top);
    struct level *level = STATE->top--;
    STATE->ladder->height--;
    publish_fence();
    level->began = UINT64_MAX;
    STATE->top->new_bytes += level->new_bytes;
    if (level->loop) {
        loop_end_entry(&LOOPS[level->loop], level, STATE->charged);
        LOOPS[level->loop].was_aborted |= STATE->ladder->is_aborting;
    }
    deactivate(level->loop);
    if (!level->owns_node) return;
    struct node *node = &NODES[level->node];
    node->iterations += level_trips(level);
    node->working_set = max_u64(node->working_set, level->new_bytes);
}

static struct ladder *ladder_of(const struct context *context) {
    uint64_t *known = map_at(&STATE->ladders, (uint64_t)context);
    if (*known) return (struct ladder *)*known;
    struct ladder *ladder = arena_allocate(sizeof *ladder);
    ladder->capacity = INITIAL_LEVELS;
    ladder->levels = arena_allocate(INITIAL_LEVELS * sizeof *ladder->levels);
    ladder->levels[0] = (struct level){.frame = UINT64_MAX, .floor = UINT64_MAX, .owns_node = true};
    ladder->levels[1].began = UINT64_MAX;
    publish_fence();
    *known = (uint64_t)ladder;
    return ladder;
}

// Stamps tell threads apart, but not the coroutines and signal handlers of one thread.
static void suspend(struct ladder *ladder, uint32_t next_thread) {
    for (struct level *level = ladder->levels + ladder->height; level > ladder->levels; level--) {
        deactivate(level->loop);
        level->needs_care = true;
    }
    ladder->suspended_at = STATE->charged;
    if (ladder->thread == next_thread)
        ladder->disturbed = STATE->tick;
    else
        STATE->thread_resumed = next_tick();
}

static void wake(struct ladder *ladder) {
    for (struct level *level = ladder->levels + ladder->height; level > ladder->levels; level--) {
        activate(level->loop);
        level->pass_clock += STATE->charged - ladder->suspended_at;
    }
}

static __attribute__((noinline)) void switch_ladder(void) {
    dependences_drain();
    uint32_t thread = NOW->thread;
    if (STATE->ladder) suspend(STATE->ladder, thread);
    followed = CALLS->running->serial;
    struct ladder *ladder = STATE->ladder = ladder_of(CALLS->running);
    STATE->top = &ladder->levels[ladder->height];
    wake(ladder);
    // The context may be a new one in the memory of one that has ended, or a coroutine from another thread.
    while (ladder->height && (ladder->thread != thread || ladder->serial != followed)) pop();
    ladder->thread = thread;
    ladder->serial = followed;
    ladder->base = CALLS->running->base;
    levels_seen.frame = 0;
    loops_review_fast_path();
}

hot_inline void catch_up(uint64_t clock) {
    charge(clock);
    if (unlikely(followed != CALLS->running->serial)) switch_ladder();
}

void levels_resume(uint64_t clock) {
    catch_up(clock);
    loops_review_fast_path();
}

void levels_note_system_call(void) {
    if (!STATE->top) return;
    for (const struct level *level = STATE->top; level->began > STATE->ladder->system_call; level--)
        LOOPS[level->loop].makes_system_calls = true;
    STATE->ladder->system_call = STATE->tick;
}

void levels_note_read_accumulator(uint64_t stamp) {
    struct ladder *ladder = STATE->ladder;
    const struct level *holder = levels_search(stamp);
    for (const struct level *level = holder; level->began > ladder->accumulator_read; level--)
        LOOPS[level->loop].has_read_accumulator = true;
    ladder->accumulator_read = max_u64(ladder->accumulator_read, holder->began);
}

// A chain of tail calls can be endless, so one that comes round again goes back to its level.
static __attribute__((noinline)) void enter_by_jump(uint32_t function, uint64_t frame) {
    while (STATE->top->loop && STATE->top->frame == frame) pop();
    const struct level *level = STATE->top;
    while (level->function && level->frame == frame && level->function != function) level--;
    if (level->function == function && level->frame == frame)
        while (STATE->top >= level) pop();
    push(function, 0, frame);
}

// False for code that runs in another function's frame, as the end of longjmp does.
hot_inline bool reach_function(uint32_t function) {
    const struct frame *frame = CALLS->top;
    // A call that returns comes back into the loop that made it, so a loop that ends with one was unwound.
    if (STATE->top->frame < frame->sp) STATE->ladder->is_aborting = true;
    while (STATE->top->frame < frame->sp) pop();
    if (STATE->top->frame == frame->sp && STATE->top->function == function) return true;
    if (!frame->edge || (frame->edge->callee != &FUNCTIONS[function] && frame->kind != FRAME_TAIL))
        return false;
    // The dynamic loader jumps to the program, but is not its caller.
    while (!frame->edge->caller && STATE->ladder->height) pop();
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
        STATE->top->is_testing = false;
        struct level *level = push(STATE->top->function, next, STATE->top->frame);
        level->floor = sp - (LOOPS[next].has_calls ? 0 : STACK_RED_ZONE);
    }
    return enters;
}

// Returns whether the program was in the position's loop already.
static bool move(uint64_t position, uint64_t sp, uint64_t clock) {
    catch_up(clock);
    levels_seen = (struct levels_seen){position, (uint64_t)CALLS->top};
    if (!reach_function(position >> 32)) {
        levels_seen.frame = 0;
        return false;
    }
    uint32_t loop = (uint32_t)position >> 1;
    bool enters = STATE->top->loop != loop && reach_loop(loop, sp);
    STATE->top->is_testing = position & 1;
    STATE->ladder->is_aborting = false;
    return !enters;
}

void levels_move(uint64_t position, uint64_t sp, uint64_t clock) { move(position, sp, clock); }

void levels_abort(uint64_t position, uint64_t sp, uint64_t clock) {
    catch_up(clock);
    STATE->ladder->is_aborting = true;
    levels_move(position, sp, clock);
}

static void grow_history(struct level *level) {
    uint64_t *old = level->history, size = level->history_size * sizeof *old;
    level->history = old ? doubled(old, size) : arena_allocate(INITIAL_HISTORY * sizeof *old);
    level->history_size = old ? 2 * level->history_size : INITIAL_HISTORY;
    arena_release(old, size);
}

// A full ring is twice as long as a dependence looks back, so one that is queued can wait for half a turn.
static void make_room_for_pass(struct level *level) {
    if (level->history_size < 2 * (uint64_t)MAX_DISTANCE)
        grow_history(level);
    else if (level->passes % MAX_DISTANCE == 0)
        dependences_drain();
}

void levels_pass(uint64_t position, uint64_t sp, uint64_t clock) {
    bool stays = levels_seen.position == position && levels_seen.frame == (uint64_t)CALLS->top;
    if (!stays && !move(position, sp, clock)) return;
    struct level *level = STATE->top;
    level->longest_pass = level_longest_pass(level, clock);
    level->pass_clock = clock;
    if (unlikely(level->passes >= level->history_size)) make_room_for_pass(level);
    level->history[level->passes++ & (level->history_size - 1)] = level->pass_began = next_tick();
}
