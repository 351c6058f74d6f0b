#include "memq/analyses/loops/taps.h"

#include "memq/analyses/loops/levels.h"
#include "memq/analyses/loops/traces.h"

#define STATE LOOPS_STATE

// With room left for each tap to have an actor outside the tree.
enum { MAX_PLACED_ACTORS = MAX_ACTORS / 4 * 3 };
enum { CACHE_LINE = 64 };

void taps_init(void) {
    arena_extend(REGION_LOOP_TAPS, sizeof *TAPS);
    arena_extend(REGION_LOOP_ACTORS, sizeof *ACTORS);
    arena_extend(REGION_LOOP_DEPENDENCES, sizeof *DEPENDENCES);
    arena_extend(REGION_LOOP_FLOWS, sizeof *NODE_FLOWS);
    traces_init();
}

struct tap *taps_add(uint32_t point, uint32_t loop) {
    struct tap tap = {.point = point,
                      .loop = loop,
                      .node = UINT32_MAX,
                      .is_stack_relative = POINTS[point].kind == POINT_STACK};
    return &TAPS[arena_append(REGION_LOOP_TAPS, &tap, sizeof tap)];
}

static uint32_t add_actor(uint32_t tap, uint32_t node) {
    if (ACTOR_COUNT == MAX_ACTORS) {
        STATE->notices |= LOOPS_EXHAUSTED;
        return 0;
    }
    struct actor actor = {.tap = tap, .node = node, .writer = UINT32_MAX};
    return *map_at(&STATE->actors, (uint64_t)tap << 32 | node) =
               arena_append(REGION_LOOP_ACTORS, &actor, sizeof actor);
}

static uint32_t look_up_actor(uint64_t tap, uint32_t node) {
    uint32_t actor = map_get(&STATE->actors, tap << 32 | node);
    if (!actor && ACTOR_COUNT >= MAX_PLACED_ACTORS) {
        STATE->notices |= LOOPS_FLOWS_FULL;
        node = STATE->ladder->levels[1].node;
        actor = map_get(&STATE->actors, tap << 32 | node);
    }
    return actor ? actor : add_actor(tap, node);
}

// A function that is called from many places needs other actors at each call, but in the same order.
static __attribute__((noinline)) void find_actor(struct tap *tap, uint32_t node) {
    static uint32_t latest;
    uint32_t *next = &ACTORS[latest].next;
    if (&TAPS[ACTORS[*next].tap] != tap || ACTORS[*next].node != node)
        *next = look_up_actor(tap - TAPS, node);
    tap->node = node;
    tap->actor = latest = *next;
}

static __attribute__((noinline)) void find_flow(struct actor *reader, uint32_t writer) {
    struct node_flow flow = {.producer = ACTORS[writer].node, .consumer = reader->node};
    reader->writer = writer;
    if (reader->flow && NODE_FLOWS[reader->flow].producer == flow.producer) return;
    uint64_t key = (uint64_t)(flow.consumer + 1) << 32 | flow.producer;
    if ((reader->flow = map_get(&STATE->flows, key))) return;
    if (NODE_FLOW_COUNT > MAX_NODE_FLOWS)
        STATE->notices |= LOOPS_FLOWS_FULL;
    else
        reader->flow = *map_at(&STATE->flows, key) = arena_append(REGION_LOOP_FLOWS, &flow, sizeof flow);
}

// Returns 0 when there are too many, unless it is the first of its kind in its loop.
static uint32_t find_dependence(const struct dependence *wanted) {
    uint64_t loop_and_kind = (uint64_t)wanted->loop << 2 | wanted->kind;
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)wanted->source << 32 | wanted->sink), loop_and_kind) | 1;
    uint32_t id = map_get(&STATE->dependences, key);
    if (id) return id;
    bool *is_found = &LOOPS[wanted->loop].has_dependence[wanted->kind];
    if (DEPENDENCE_COUNT > MAX_DEPENDENCES && *is_found) {
        STATE->notices |= LOOPS_DEPENDENCES_FULL;
        return 0;
    }
    *is_found = true;
    return *map_at(&STATE->dependences, key) = arena_append(REGION_LOOP_DEPENDENCES, wanted, sizeof *wanted);
}

static bool is_on_stack(const struct tap *tap, uint64_t address) {
    return tap->is_stack_relative ||
           (address + STACK_RED_ZONE >= PROFILE->calls.lowest && address < STATE->ladder->base);
}

// Spares most dependences the search for their distance.
static bool is_new_extreme(const struct dependence *dependence, const struct level *level, uint64_t tick) {
    if (tick >= level->last_pass_began) return dependence->min_distance > 1;
    return (dependence->min_distance > 1 && !level_is_past(level, tick, dependence->min_distance)) ||
           level_is_past(level, tick, dependence->max_distance + 1);
}

static __attribute__((noinline)) void note_dependence(const struct level *level, uint64_t stamp,
                                                      struct tap *sink, enum dependence_kind kind,
                                                      uint64_t address) {
    bool is_stack = is_on_stack(sink, address);
    if (!stamp_actor(stamp) || (is_stack && address < level->floor)) return;
    uint32_t source = ACTORS[stamp_actor(stamp)].tap, *id = &ACTORS[sink->actor].dependences[kind];
    if (DEPENDENCES[*id].source != source || DEPENDENCES[*id].loop != level->loop)
        *id = find_dependence(&(struct dependence){.loop = level->loop,
                                                   .source = source,
                                                   .sink = sink - TAPS,
                                                   .kind = kind,
                                                   .min_distance = MAX_DISTANCE});
    if (!*id) return;
    struct dependence *dependence = &DEPENDENCES[*id];
    uint64_t tick = stamp_tick(stamp);
    if (is_new_extreme(dependence, level, tick)) {
        uint32_t distance = level_distance(level, tick);
        dependence->min_distance = min_u64(dependence->min_distance, distance);
        dependence->max_distance = max_u64(dependence->max_distance, distance);
    }
    dependence->is_off_stack |= !is_stack;
    dependence->count += dependence->latest != sink->count;
    dependence->latest = sink->count;
}

// Returns the innermost level that holds both the stamp's access and this one. Another thread's access lies
// in none of this thread's levels.
hot_inline struct level *relate(uint64_t stamp, struct tap *tap, enum dependence_kind kind, bool depends,
                                uint64_t address) {
    uint64_t tick = stamp_tick(stamp);
    if (unlikely(tick < STATE->thread_resumed) &&
        NODES[ACTORS[stamp_actor(stamp)].node].thread != STATE->ladder->thread)
        return STATE->ladder->levels;
    struct level *level = levels_holding(tick, &tap->heights[kind == WAR ? READ : WRITE]);
    if (depends && tick < level->pass_began) note_dependence(level, stamp, tap, kind, address);
    return level;
}

// Notes the dependences on a trace, and returns the innermost level that has touched its bytes already.
hot_inline struct level *relate_trace(const struct trace *trace, uint64_t address, struct tap *tap,
                                      enum direction direction) {
    struct level *top = STATE->top;
    uint64_t recent = max_u64(top->pass_began, STATE->thread_resumed) << ACTOR_BITS;
    if (trace->written >= recent) return top;
    if (tap->is_stack_relative && address < top->floor)
        return relate(max_u64(trace->written, trace->read), tap, WAR, false, address);
    struct level *holder = relate(trace->written, tap, direction == READ ? RAW : WAW, true, address);
    if (trace->read >= recent) return top;
    if (!trace->read) return holder;
    struct level *reader = relate(trace->read, tap, WAR, direction == WRITE, address);
    return reader > holder ? reader : holder;
}

hot_inline void touch_run(struct trace *trace, uint64_t address, unsigned size, struct tap *tap,
                          enum direction direction) {
    struct level *top = STATE->top, *holder = relate_trace(trace, address, tap, direction);
    uint64_t stamp = STATE->tick << ACTOR_BITS | tap->actor;
    if (holder != top) {
        top->new_bytes += size;
        holder->new_bytes -= size;
    }
    if (direction == WRITE) {
        *trace = (struct trace){.written = stamp};
        return;
    }
    trace->read = stamp;
    struct actor *actor = &ACTORS[tap->actor];
    if (actor->writer != stamp_actor(trace->written)) find_flow(actor, stamp_actor(trace->written));
    NODE_FLOWS[actor->flow].bytes += PROFILE->tally.is_counting_off ? 0 : size;
}

static __attribute__((noinline)) void touch_runs(uint64_t address, uint64_t size, struct tap *tap,
                                                 enum direction direction) {
    for (uint64_t end = address + size; address < end;) {
        struct trace_book *book = traces_book(address);
        uint64_t start = address, stop = traces_isolate(book, start, end);
        for (unsigned run; address < stop; address += run) {
            run = traces_run_size(book, address);
            touch_run(traces_at(book, address), address, run, tap, direction);
        }
        if (direction == WRITE) traces_join(book, start, stop);
    }
}

hot_inline void touch(uint64_t address, uint64_t size, struct tap *tap, enum direction direction) {
    struct trace_book *book = traces_book(address);
    // A cache line holds the traces of only four bytes, and strings are longer.
    if (size == 1) __builtin_prefetch((const char *)traces_at(book, address) + CACHE_LINE);
    if (likely(size <= WORD && traces_edges(book, address) % (2U << size) == (1U << size | 1)))
        touch_run(traces_at(book, address), address, size, tap, direction);
    else
        touch_runs(address, size, tap, direction);
}

// Returns whether the address is the entry's first.
hot_inline bool follow_stride(struct stride *stride, uint64_t address, const struct level *level) {
    if (stride->regularity == STRIDE_VARIES) return false;
    int64_t bytes = address - stride->address;
    bool is_first = stride->entry != level->began;
    if (!is_first && (bytes != stride->bytes || !stride->regularity)) {
        stride->regularity++;
        stride->bytes = bytes;
    }
    stride->entry = level->began;
    stride->address = address;
    return is_first;
}

hot_inline void record(uint64_t address, uint64_t size, struct tap *tap, enum access_mode mode) {
    const struct level *top = STATE->top;
    tap->count++;
    if (likely(!PROFILE->tally.is_counting_off)) counts_record(&NODES[top->node].counts, mode, 1, size);
    if (tap->loop && follow_stride(&tap->stride, address, top) && top->loop && top[-1].loop)
        follow_stride(&tap->outer_stride, address, top - 1);
    if (tap->node != top->node) find_actor(tap, top->node);
    if (unlikely(STATE->notices & LOOPS_EXHAUSTED)) return;
    if (mode & MODE_READ) touch(address, size, tap, READ);
    if (mode & MODE_WRITE) touch(address, size, tap, WRITE);
}

void taps_record(uint64_t address, uint64_t size, struct tap *tap) {
    record(address, size, tap, POINTS[tap->point].mode);
}

static void record_any(uint64_t address, struct tap *tap) {
    taps_record(address, POINTS[tap->point].size, tap);
}

#define RECORDER(name, size, mode)                                                                           \
    static void name##_##size(uint64_t address, struct tap *tap) { record(address, size, tap, mode); }
#define RECORDERS(size)                                                                                      \
    RECORDER(read, size, MODE_READ) RECORDER(write, size, MODE_WRITE) RECORDER(modify, size, MODE_MODIFY)
#define BY_MODE(size)                                                                                        \
    { read_##size, write_##size, modify_##size }
RECORDERS(1)
RECORDERS(2)
RECORDERS(4)
RECORDERS(8)

tap_recorder *taps_recorder_for(const struct tap *tap) {
    static tap_recorder *const by_log2_size[][MODE_MODIFY] = {BY_MODE(1), BY_MODE(2), BY_MODE(4), BY_MODE(8)};
    const struct point *point = &POINTS[tap->point];
    if (point->size > WORD || __builtin_popcount(point->size) != 1) return record_any;
    return by_log2_size[floor_log2(point->size)][point->mode - MODE_READ];
}
