#include "memq/analyses/loops/dependences.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define STATE LOOPS_STATE

struct dependence_queue dependence_queue;
static uint32_t cache[ID_CACHE_SIZE];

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

hot_inline uint32_t *cache_slot(const struct sighting *sighting) {
    return &cache[id_cache_slot(sighting->sink + sighting->kind * 5,
                                sighting->source + (sighting->level->loop << 7))];
}

// Whether the source was at least `distance` passes before the sink. It has no branches.
hot_inline bool is_as_far(const struct sighting *sighting, uint64_t distance) {
    const struct level *level = sighting->level;
    return (distance < min_u64(sighting->passes, MAX_DISTANCE + 1)) &
           (sighting->stamp < level->history[(sighting->passes - distance) & (level->history_size - 1)]);
}

static uint32_t distance_of(const struct sighting *sighting) {
    uint64_t low = 1, high = min_u64(sighting->passes - 1, MAX_DISTANCE);
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (is_as_far(sighting, middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

// The loader binds a symbol in whichever pass first calls it, and the later ones read the binding. That keeps
// no loop from running in parallel.
static bool is_from_binding(const struct sighting *sighting) {
    return (COURSES[sighting->source].is_in_loader || COURSES[sighting->sink].is_in_loader) &&
           !LOOPS[sighting->level->loop].is_in_loader;
}

static __attribute__((noinline)) struct dependence *look_up(const struct sighting *sighting) {
    struct dependence wanted = {.loop = sighting->level->loop,
                                .source = sighting->source,
                                .sink = sighting->sink,
                                .kind = sighting->kind,
                                .address = sighting->address,
                                .frame = sighting->level->frame + sizeof(uint64_t),
                                .min_distance = MAX_DISTANCE,
                                .is_ignored = is_from_binding(sighting)};
    return &DEPENDENCES[*cache_slot(sighting) = find(&wanted)];
}

hot_inline void count(const struct sighting *sighting) {
    struct dependence *dependence = &DEPENDENCES[sighting->dependence];
    if (unlikely(dependence->source != sighting->source || dependence->sink != sighting->sink ||
                 dependence->loop != sighting->level->loop || dependence->kind != sighting->kind))
        dependence = look_up(sighting);
    if (unlikely(is_as_far(sighting, dependence->min_distance) <=
                 is_as_far(sighting, dependence->max_distance + 1))) {
        uint32_t distance = sighting->stamp < TICK ? MAX_DISTANCE : distance_of(sighting);
        dependence->min_distance = min_u64(dependence->min_distance, distance);
        dependence->max_distance = max_u64(dependence->max_distance, distance);
    }
    dependence->is_off_stack |= !sighting->is_on_stack;
    dependence->has_read_value |= sighting->has_read_value;
    // An access that spans several runs can meet the same source in each.
    dependence->count += dependence->latest != sighting->serial;
    dependence->latest = sighting->serial;
}

void dependences_drain(void) {
    struct sighting *sightings = dependence_queue.sightings, *end = sightings + dependence_queue.count, *each;
    dependence_queue.count = 0;
    for (each = sightings; each < end; each++) each->source = ACTORS[stamp_actor(each->stamp)].tap;
    for (each = sightings; each < end; each++)
        __builtin_prefetch(&DEPENDENCES[each->dependence = *cache_slot(each)]);
    for (each = sightings; each < end; each++) count(each);
}
