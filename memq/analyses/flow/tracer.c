#include "memq/analyses/flow/tracer.h"

#include "memq/analyses/flow/carriers.h"
#include "memq/analyses/flow/sharing.h"
#include "memq/analyses/flow/visits.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/address_map.h"

enum { BITMAP_SPAN = 1024, LINES_PER_BITMAP = BITMAP_SPAN / CACHE_LINE, WIDEST = 32 };

typedef uint32_t four_pasts __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t two_words __attribute__((vector_size(16)));

// The fast paths: for programs that have never had a second thread, for the lines that a thread is settled
// in, and for those that are watched or new to it. Each takes the addresses below its limit, which is 0 while
// it does not apply.
enum tier { ALONE, THREADED, COUNTED, TIERS };
static uint64_t limits[TIERS];

void tracer_resume(void) {
    visits_review();
    limits[COUNTED] = limits[THREADED] = TALLY->is_counting_off ? 0 : DIRECTORY_LIMIT;
    limits[ALONE] = sharing_has_threads() ? 0 : limits[THREADED];
}

void tracer_init(void) {
    pasts_init();
    flow_shadow_init();
    carriers_init();
    visits_init();
}

hot_inline void fill(uint32_t *pasts, unsigned size, uint32_t past) {
    unsigned i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= size; i += 4) *(four_pasts *)(pasts + i) = (four_pasts){past, past, past, past};
    for (; i < size; i++) pasts[i] = past;
}

// For a size that is a power of two.
hot_inline bool is_uniform(const uint32_t *pasts, unsigned size) {
    if (size < 4) return pasts[0] == pasts[size - 1];
    four_pasts differences = {0};
#pragma GCC unroll 2
    for (unsigned i = 0; i < size; i += 4) differences |= *(const four_pasts *)(pasts + i) ^ pasts[0];
    return !(((two_words)differences)[0] | ((two_words)differences)[1]);
}

hot_inline uint64_t bitmap_key(uint64_t address) { return address / BITMAP_SPAN + 1; }

hot_inline void count_nearby_addresses(struct flow *flow, uint64_t address, uint64_t mask) {
    uint64_t *seen = &flow->recent_bitmap[address / CACHE_LINE % LINES_PER_BITMAP];
    flow->addresses += __builtin_popcountll(mask & ~*seen);
    *seen |= mask;
}

static __attribute__((noinline)) void count_far_addresses(struct flow *flow, uint64_t address,
                                                          uint64_t mask) {
    uint64_t *bitmap = map_at(&flow->bitmaps, bitmap_key(address));
    if (!*bitmap) *bitmap = (uint64_t)arena_allocate(LINES_PER_BITMAP * sizeof(uint64_t));
    flow->recent_key = bitmap_key(address);
    flow->recent_bitmap = (uint64_t *)*bitmap;
    count_nearby_addresses(flow, address, mask);
}

// Reads bytes of one line that have one past.
hot_inline void take_step(const struct step *step, uint32_t *pasts, uint64_t address, unsigned size) {
    struct flow *flow = step->flow;
    bool is_reread = step->next == (uint32_t)step->from;
    flow->bytes += size;
    *step->thread_bytes += size;
    if (is_reread) return;
    flow->fresh_bytes += (uint64_t)step->is_fresh * size;
    fill(pasts, size, step->next);
    if (likely(flow->recent_key == bitmap_key(address)))
        count_nearby_addresses(flow, address, line_mask(address, size));
    else
        count_far_addresses(flow, address, line_mask(address, size));
}

// Reads bytes of one line and one carrier.
static __attribute__((noinline)) void read_runs(uint64_t address, union party consumer, uint32_t *pasts,
                                                unsigned size, uint32_t carrier) {
    for (unsigned start = 0, end; start < size; start = end) {
        for (end = start + 1; end < size && pasts[end] == pasts[start];) end++;
        take_step(past_step(pasts[start], carrier, consumer), pasts + start, address + start, end - start);
    }
}

static void follow_thread(struct actor *actor) {
    if (actor->party.thread == NOW->thread) return;
    actor->party.thread = NOW->thread;
    actor->written = past_written_by(actor->party);
}

struct actor tracer_actor(uint32_t function, bool is_runtime) {
    struct actor actor = {.party.function = function, .is_runtime = is_runtime};
    follow_thread(&actor);
    return actor;
}

// While counting is off, reads are ignored.
static void read_from(uint32_t origin, uint64_t address, struct actor *actor, uint64_t probe) {
    if (TALLY->is_counting_off) return;
    follow_thread(actor);
    for (uint32_t part, size = probe; size; address += part, size -= part) {
        struct flow_spot spot = flow_shadow_own(address);
        part = line_part(address, size);
        uint32_t carrier = carrier_at(origin, spot.line, address, &part);
        sharing_record(spot.line, address, part, READ, probe >> 32, actor->party.function);
        read_runs(address, actor->party, spot.pasts, part, carrier);
    }
}

static __attribute__((noinline)) void read_any(uint64_t address, struct actor *actor, uint64_t probe) {
    read_from(address_map_resolve(address)->origin, address, actor, probe);
}

static __attribute__((noinline)) void read_stack_any(uint64_t address, struct actor *actor, uint64_t probe) {
    read_from(ORIGIN_OF_KIND(OBJECT_STACK), address, actor, probe);
}

static __attribute__((noinline)) void write_any(uint64_t address, struct actor *actor, uint64_t probe) {
    follow_thread(actor);
    for (uint32_t part, size = probe; size; address += part, size -= part) {
        struct flow_spot spot = flow_shadow_own(address);
        part = line_part(address, size);
        if (!TALLY->is_counting_off)
            sharing_record(spot.line, address, part, WRITE, probe >> 32, actor->party.function);
        fill(spot.pasts, part, actor->written);
    }
}

// The functions below take the common case alone, and return false with nothing changed for the rest.

hot_inline bool find_spot(uint64_t address, unsigned size, enum tier tier, struct flow_spot *spot) {
    if (unlikely(address >= limits[tier] || address % CACHE_LINE > CACHE_LINE - size)) return false;
    *spot = flow_spot_in(FLOW_DIRECTORY[address / CHUNK_SPAN], address);
    return tier != THREADED || likely(!spot->line->is_watched);
}

hot_inline bool is_ready(const struct cache_line *line, const struct actor *actor, enum tier tier) {
    if (tier == ALONE) return likely(line->use.thread);
    bool is_known = tier == THREADED ? sharing_is_settled(line) : sharing_is_routine(line);
    return likely(is_known && actor->party.thread == NOW->thread);
}

hot_inline bool find_carrier(const struct cache_line *line, uint64_t address, unsigned size,
                             uint32_t *carrier) {
    const struct object *object = &OBJECTS[chunk_cell(DIRECTORY[address / CHUNK_SPAN], address)->slot];
    *carrier = object->origin;
    if (unlikely(address >= object->end)) return false;
    if (object->origin != ORIGIN_OF_KIND(OBJECT_GLOBAL)) return true;
    if (unlikely(!line->global)) return false;
    uint32_t global = global_in_line(line, address);
    *carrier = FIRST_GLOBAL_CARRIER + global;
    return likely(address + size <= FLOW_GLOBALS[global].end);
}

hot_inline bool try_read(uint64_t address, const struct actor *actor, unsigned size, bool is_stack,
                         enum tier tier) {
    struct flow_spot spot;
    uint32_t carrier = ORIGIN_OF_KIND(OBJECT_STACK);
    if (!find_spot(address, size, tier, &spot)) return false;
    if (!is_stack && !find_carrier(spot.line, address, size, &carrier)) return false;
    uint64_t key = step_key(spot.pasts[0], carrier);
    const struct step *step = step_slot(key, actor->party);
    bool is_one_step = likely(is_uniform(spot.pasts, size) && step_is(step, key, actor->party));
    // A lone thread has marked all bytes that it reads again, which spares a visit to the line's record.
    if (tier != ALONE || !is_one_step || step->next != spot.pasts[0]) {
        if (!is_ready(spot.line, actor, tier)) return false;
        sharing_mark(spot.line, line_mask(address, size), READ);
    }
    if (is_one_step)
        take_step(step, spot.pasts, address, size);
    else
        read_runs(address, actor->party, spot.pasts, size, carrier);
    return true;
}

hot_inline bool try_write(uint64_t address, const struct actor *actor, unsigned size, enum tier tier) {
    struct flow_spot spot;
    if (!find_spot(address, size, tier, &spot) || !is_ready(spot.line, actor, tier)) return false;
    sharing_mark(spot.line, line_mask(address, size), WRITE);
    fill(spot.pasts, size, actor->written);
    return true;
}

hot_inline void count_access(uint64_t address, unsigned size, enum direction direction, uint64_t probe) {
    struct cache_line *line = flow_spot_in(FLOW_DIRECTORY[address / CHUNK_SPAN], address).line;
    sharing_count(&line->use, line_mask(address, size), direction);
    if (line->is_watched) visits_count(line, address, size, direction, probe >> 32);
}

#define TRACER_HEAD(name) void name(uint64_t address, struct actor *actor, uint64_t probe)
#define TRACER(name, size, direction, attempt, ...)                                                          \
    static __attribute__((noinline)) TRACER_HEAD(name##_counted_##size) {                                    \
        if (attempt(address, actor, size, ##__VA_ARGS__, COUNTED))                                           \
            count_access(address, size, direction, probe);                                                   \
        else                                                                                                 \
            name##_any(address, actor, probe);                                                               \
    }                                                                                                        \
    static __attribute__((noinline)) TRACER_HEAD(name##_threaded_##size) {                                   \
        if (!attempt(address, actor, size, ##__VA_ARGS__, THREADED))                                         \
            name##_counted_##size(address, actor, probe);                                                    \
    }                                                                                                        \
    static TRACER_HEAD(name##_##size) {                                                                      \
        if (!attempt(address, actor, size, ##__VA_ARGS__, ALONE))                                            \
            name##_threaded_##size(address, actor, probe);                                                   \
    }
#define TRACERS(size)                                                                                        \
    TRACER(read, size, READ, try_read, false)                                                                \
    TRACER(read_stack, size, READ, try_read, true)                                                           \
    TRACER(write, size, WRITE, try_write)
#define LISTED(name)                                                                                         \
    { name##_1, name##_2, name##_4, name##_8, name##_16, name##_32, name##_any }

TRACERS(1)
TRACERS(2)
TRACERS(4)
TRACERS(8)
TRACERS(16)
TRACERS(32)

tracer *tracer_for(uint64_t size, enum direction direction, bool is_stack) {
    static tracer *const reads[] = LISTED(read), *const stack_reads[] = LISTED(read_stack),
                         *const writes[] = LISTED(write);
    bool is_usual = size <= WIDEST && __builtin_popcountll(size) == 1;
    unsigned index = is_usual ? floor_log2(size) : floor_log2(WIDEST) + 1;
    return (direction == WRITE ? writes : is_stack ? stack_reads : reads)[index];
}
