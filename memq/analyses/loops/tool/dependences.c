#include "memq/analyses/loops/tool/dependences.h"

#include "memq/analyses/loops/tool/caches.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define STATE LOOPS_STATE

struct dependence_queue dependence_queue;

// Returns 0 when there are too many, unless it is the first of its kind in its loop.
static uint32_t find(const struct dependence *wanted) {
    uint64_t loop_and_kind = (uint64_t)wanted->loop << 2 | wanted->kind;
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)wanted->source << 32 | wanted->sink), loop_and_kind) | 1;
    uint32_t id = map_get(&STATE->dependences, key);
    if (id) return id;
    bool *is_found = &LOOPS[wanted->loop].has_dependence[wanted->kind];
    if (DEPENDENCE_COUNT > MAX_DEPENDENCES && *is_found) {
        STATE->notices |= LOOPS_DEPENDENCES_FULL;
        LOOPS[wanted->loop].has_lost_dependences = true;
        return 0;
    }
    *is_found |= !wanted->is_ignored;
    return *map_at(&STATE->dependences, key) = arena_append(REGION_LOOP_DEPENDENCES, wanted, sizeof *wanted);
}

hot_inline uint32_t *cache_slot(const struct dependence_event *event) {
    return &CACHES->dependences[cache_hash(event->sink + event->kind * 5,
                                           event->source + (event->scope->loop << 7)) %
                                DEPENDENCE_CACHE_SIZE];
}

// Whether the source was at least `distance` iterations before the sink. It has no branches.
hot_inline bool is_as_far(const struct dependence_event *event, uint64_t distance) {
    const struct scope *scope = event->scope;
    distance = min_u64(distance, event->iterations);  // A stray load would miss the cache.
    return (distance < min_u64(event->iterations, MAX_DISTANCE + 1)) &
           (event->time < scope->iteration_starts[(event->iterations - distance) & (scope->ring_size - 1)]);
}

// A value that every iteration reads is each time one further than `most`, the greatest distance so far.
static __attribute__((noinline)) uint32_t distance_of(const struct dependence_event *event, uint64_t most) {
    uint64_t low = 1, high = min_u64(event->iterations - 1, MAX_DISTANCE);
    if (is_as_far(event, most + 1)) low = most + 1;
    if (!is_as_far(event, most + 2)) high = min_u64(high, low > most ? low : most);
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (is_as_far(event, middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

// The dynamic loader binds a symbol in whichever iteration first calls it, and later iterations read the
// binding. That keeps no loop from running in parallel.
static bool is_from_binding(const struct dependence_event *event) {
    return (REF_INFO[event->source].is_in_loader || REF_INFO[event->sink].is_in_loader) &&
           !LOOPS[event->scope->loop].is_in_loader;
}

static __attribute__((noinline)) struct dependence *look_up(const struct dependence_event *event) {
    struct dependence wanted = {.loop = event->scope->loop,
                                .source = event->source,
                                .sink = event->sink,
                                .kind = event->kind,
                                .address = event->address,
                                .frame = event->scope->frame + RETURN_ADDRESS_BYTES,
                                .min_distance = MAX_DISTANCE,
                                .is_ignored = is_from_binding(event)};
    return &DEPENDENCES[*cache_slot(event) = find(&wanted)];
}

hot_inline void count(const struct dependence_event *event) {
    struct dependence *dependence = &DEPENDENCES[event->dependence];
    if (unlikely(dependence->source != event->source || dependence->sink != event->sink ||
                 dependence->loop != event->scope->loop || dependence->kind != event->kind))
        dependence = look_up(event);
    if (unlikely(is_as_far(event, dependence->min_distance) <=
                 is_as_far(event, dependence->max_distance + 1))) {
        uint32_t distance = event->time < TICK ? MAX_DISTANCE : distance_of(event, dependence->max_distance);
        dependence->min_distance = min_u64(dependence->min_distance, distance);
        dependence->max_distance = max_u64(dependence->max_distance, distance);
    }
    dependence->is_off_stack |= !event->is_on_stack;
    dependence->has_read_value |= event->has_read_value;
    // An access that spans several runs can meet the same source in each.
    dependence->count += dependence->latest != event->serial;
    dependence->latest = event->serial;
}

void dependences_drain(void) {
    struct dependence_event *events = dependence_queue.events, *end = events + dependence_queue.count, *each;
    dependence_queue.count = 0;
    for (each = events; each < end; each++) each->source = ACCESSORS[accessor_at(each->time)].ref;
    for (each = events; each < end; each++)
        __builtin_prefetch(&DEPENDENCES[each->dependence = *cache_slot(each)]);
    for (each = events; each < end; each++) count(each);
}
