#include "memq/analyses/flow/tool/accesses.h"

#include "memq/analyses/flow/tool/line_counters.h"
#include "memq/analyses/flow/tool/sharing.h"
#include "memq/analyses/flow/tool/storage.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/address_map.h"

enum { BITMAP_SPAN = 1024, LINES_PER_BITMAP = BITMAP_SPAN / CACHE_LINE, WIDEST = 32, WORD = 8 };

typedef uint32_t four_states __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t two_states __attribute__((aligned(4), may_alias));
typedef uint64_t two_words __attribute__((vector_size(16)));

// There are three fast paths: for programs that have never had a second thread, for lines whose steady
// accesses the thread has finished, and for lines that are watched or new to the thread. Each takes the
// addresses below its limit, which is 0 while the path does not apply.
enum fast_path { ONE_THREAD, THREADED, COUNTED, FAST_PATHS };
static uint64_t limits[FAST_PATHS];

void flow_resume(void) {
    watch_review();
    limits[COUNTED] = limits[THREADED] = ACCOUNTING->is_counting_off ? 0 : DIRECTORY_LIMIT;
    limits[ONE_THREAD] = sharing_has_threads() ? 0 : limits[THREADED];
}

void flow_init(void) {
    byte_states_init();
    flow_shadow_init();
    storage_init();
    line_counters_init();
}

hot_inline void fill(uint32_t *states, unsigned size, uint32_t state) {
    unsigned i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= size; i += 4) *(four_states *)(states + i) = (four_states){state, state, state, state};
    for (; i < size; i++) states[i] = state;
}

// For a size that is a multiple of four.
hot_inline bool are_all(const uint32_t *states, unsigned size, uint32_t state) {
    four_states differences = {0};
#pragma GCC unroll 2
    for (unsigned i = 0; i < size; i += 4) differences |= *(const four_states *)(states + i) ^ state;
    return !(((two_words)differences)[0] | ((two_words)differences)[1]);
}

// For a size that is a power of two.
hot_inline bool is_uniform(const uint32_t *states, unsigned size) {
    if (size < 4) return states[0] == states[size - 1];
    const two_states *pairs = (const two_states *)states;
    if (size == 4) return !((pairs[0] ^ pairs[1]) | (states[0] ^ states[1]));
    if (size == 8)
        return !((pairs[0] ^ pairs[1]) | (pairs[0] ^ pairs[2]) | (pairs[0] ^ pairs[3]) |
                 (states[0] ^ states[1]));
    return are_all(states, size, states[0]);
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

// Reads bytes of one line that have one state. `states` is NULL if the caller has changed them.
hot_inline void take_transition(const struct transition *transition, uint32_t *states, uint64_t address,
                                unsigned size) {
    struct flow *flow = transition->flow;
    bool is_reread = transition->next == (uint32_t)transition->from;
    flow->bytes += size;
    *transition->thread_bytes += size;
    if (is_reread) return;
    flow->fresh_bytes += (uint64_t)transition->is_fresh * size;
    if (states) fill(states, size, transition->next);
    if (likely(flow->recent_key == bitmap_key(address)))
        count_nearby_addresses(flow, address, line_mask(address, size));
    else
        count_far_addresses(flow, address, line_mask(address, size));
}

// Reads bytes of one line and one storage.
static __attribute__((noinline)) void read_runs(uint64_t address, union endpoint consumer, uint32_t *states,
                                                unsigned size, uint32_t storage) {
    for (unsigned start = 0, end; start < size; start = end) {
        for (end = start + 1; end < size && states[end] == states[start];) end++;
        take_transition(byte_state_transition(states[start], storage, consumer), states + start,
                        address + start, end - start);
    }
}

static void follow_thread(struct flow_accessor *accessor) {
    if (accessor->endpoint.thread == NOW->thread) return;
    accessor->endpoint.thread = NOW->thread;
    accessor->written = byte_state_written_by(accessor->endpoint);
}

struct flow_accessor flow_accessor(uint32_t function, bool is_runtime) {
    struct flow_accessor accessor = {.endpoint.function = function, .is_runtime = is_runtime};
    follow_thread(&accessor);
    return accessor;
}

// While counting is off, reads are ignored.
static void read_from(uint32_t site_id, uint64_t address, struct flow_accessor *accessor, uint64_t operands) {
    if (ACCOUNTING->is_counting_off) return;
    follow_thread(accessor);
    for (uint32_t part, size = operands; size; address += part, size -= part) {
        struct flow_shadow shadow = flow_shadow_own(address);
        part = line_part(address, size);
        uint32_t storage = storage_at(site_id, shadow.line, address, &part);
        sharing_record(shadow.line, address, part, READ, operands >> 32, accessor->endpoint.function);
        read_runs(address, accessor->endpoint, shadow.states, part, storage);
    }
}

static __attribute__((noinline)) void read_any(uint64_t address, struct flow_accessor *accessor,
                                               uint64_t operands) {
    read_from(address_map_resolve(address)->site_id, address, accessor, operands);
}

static __attribute__((noinline)) void read_stack_any(uint64_t address, struct flow_accessor *accessor,
                                                     uint64_t operands) {
    read_from(PSEUDO_SITE(OBJECT_STACK), address, accessor, operands);
}

static __attribute__((noinline)) void write_any(uint64_t address, struct flow_accessor *accessor,
                                                uint64_t operands) {
    follow_thread(accessor);
    for (uint32_t part, size = operands; size; address += part, size -= part) {
        struct flow_shadow shadow = flow_shadow_own(address);
        part = line_part(address, size);
        if (!ACCOUNTING->is_counting_off)
            sharing_record(shadow.line, address, part, WRITE, operands >> 32, accessor->endpoint.function);
        fill(shadow.states, part, accessor->written);
    }
}

// The functions below take the common case alone, and return false with nothing changed for the rest.

hot_inline bool find_shadow(uint64_t address, unsigned size, enum fast_path path,
                            struct flow_shadow *shadow) {
    if (unlikely(address >= limits[path] || address % CACHE_LINE > CACHE_LINE - size)) return false;
    *shadow = flow_shadow_in(FLOW_DIRECTORY[address / CHUNK_SPAN], address);
    return path != THREADED || likely(!shadow->line->is_watched);
}

hot_inline bool is_ready(const struct cache_line *line, const struct flow_accessor *accessor,
                         enum fast_path path) {
    if (path == ONE_THREAD) return likely(line->use.thread);
    bool is_known = path == THREADED ? sharing_is_settled(line) : sharing_is_routine(line);
    return likely(is_known && accessor->endpoint.thread == NOW->thread);
}

hot_inline bool find_storage(const struct cache_line *line, uint64_t address, unsigned size,
                             uint32_t *storage) {
    const struct object *object = &OBJECTS[chunk_cell(DIRECTORY[address / CHUNK_SPAN], address)->slot];
    *storage = object->site_id;
    if (unlikely(address >= object->end)) return false;
    if (object->site_id != PSEUDO_SITE(OBJECT_GLOBAL)) return true;
    if (unlikely(!line->global)) return false;
    uint32_t global = global_in_line(line, address);
    *storage = FIRST_GLOBAL_STORAGE + global;
    return likely(address + size <= FLOW_GLOBALS[global].end);
}

hot_inline bool try_read(uint64_t address, const struct flow_accessor *accessor, unsigned size, bool is_stack,
                         enum fast_path path) {
    struct flow_shadow shadow;
    uint32_t storage = PSEUDO_SITE(OBJECT_STACK);
    if (!find_shadow(address, size, path, &shadow)) return false;
    if (!is_stack && !find_storage(shadow.line, address, size, &storage)) return false;
    uint64_t key = transition_key(shadow.states[0], storage);
    const struct transition *transition = transition_slot(key, accessor->endpoint);
    bool is_one_state =
        likely(is_uniform(shadow.states, size) && transition_matches(transition, key, accessor->endpoint));
    if (path == ONE_THREAD && !is_one_state) return false;  // This path then needs fewer registers.
    // With one thread, bytes that are read again are marked already, which spares loading the line's record.
    if (path != ONE_THREAD || transition->next != (uint32_t)transition->from) {
        if (!is_ready(shadow.line, accessor, path)) return false;
        sharing_mark(shadow.line, line_mask(address, size), READ);
    }
    if (is_one_state)
        take_transition(transition, shadow.states, address, size);
    else
        read_runs(address, accessor->endpoint, shadow.states, size, storage);
    return true;
}

hot_inline bool try_write(uint64_t address, const struct flow_accessor *accessor, unsigned size,
                          enum fast_path path) {
    struct flow_shadow shadow;
    if (!find_shadow(address, size, path, &shadow) || !is_ready(shadow.line, accessor, path)) return false;
    sharing_mark(shadow.line, line_mask(address, size), WRITE);
    fill(shadow.states, size, accessor->written);
    return true;
}

hot_inline void count_access(uint64_t address, unsigned size, enum direction direction, uint64_t operands) {
    struct cache_line *line = flow_shadow_in(FLOW_DIRECTORY[address / CHUNK_SPAN], address).line;
    sharing_count(&line->use, line_mask(address, size), direction);
    if (line->is_watched) line_counters_add(line, address, size, direction, operands >> 32);
}

#define HANDLER_HEAD(name) void name(uint64_t address, struct flow_accessor *accessor, uint64_t operands)
#define HANDLER(name, size, direction, attempt, ...)                                                         \
    static __attribute__((noinline)) HANDLER_HEAD(name##_counted_##size) {                                   \
        if (attempt(address, accessor, size, ##__VA_ARGS__, COUNTED))                                        \
            count_access(address, size, direction, operands);                                                \
        else                                                                                                 \
            name##_any(address, accessor, operands);                                                         \
    }                                                                                                        \
    static __attribute__((noinline)) HANDLER_HEAD(name##_threaded_##size) {                                  \
        if (!attempt(address, accessor, size, ##__VA_ARGS__, THREADED))                                      \
            name##_counted_##size(address, accessor, operands);                                              \
    }                                                                                                        \
    static HANDLER_HEAD(name##_##size) {                                                                     \
        if (!attempt(address, accessor, size, ##__VA_ARGS__, ONE_THREAD))                                    \
            name##_threaded_##size(address, accessor, operands);                                             \
    }
#define HANDLERS(size)                                                                                       \
    HANDLER(read, size, READ, try_read, false)                                                               \
    HANDLER(read_stack, size, READ, try_read, true)                                                          \
    HANDLER(write, size, WRITE, try_write)
#define LISTED(name)                                                                                         \
    { name##_1, name##_2, name##_4, name##_8, name##_16, name##_32, name##_any }

HANDLERS(1)
HANDLERS(2)
HANDLERS(4)
HANDLERS(8)
HANDLERS(16)
HANDLERS(32)

// These two take as many of a series' words as they can at once, and return how many bytes that was.

hot_inline unsigned try_push(uint64_t address, const struct flow_accessor *accessor, unsigned size,
                             enum fast_path path) {
    struct flow_shadow shadow;
    size = min_u64(size, address % CACHE_LINE + WORD);
    uint64_t start = address + WORD - size;
    if (address % WORD || !find_shadow(start, WORD, path, &shadow) || !is_ready(shadow.line, accessor, path))
        return 0;
    sharing_mark(shadow.line, line_mask(start, size), WRITE);
    shadow.line->use.writes += size / WORD - 1;
    uint32_t state = accessor->written;
    for (unsigned done = 0; done < size; done += WORD) fill(shadow.states + done, WORD, state);
    return size;
}

hot_inline unsigned try_pop(uint64_t address, const struct flow_accessor *accessor, unsigned size,
                            enum fast_path path) {
    struct flow_shadow shadow;
    if (address % WORD || !find_shadow(address, WORD, path, &shadow) ||
        !is_ready(shadow.line, accessor, path))
        return 0;
    uint32_t state = shadow.states[0];
    uint64_t key = transition_key(state, PSEUDO_SITE(OBJECT_STACK));
    const struct transition *transition = transition_slot(key, accessor->endpoint);
    if (unlikely(!transition_matches(transition, key, accessor->endpoint))) return 0;
    unsigned same = 0;
    for (size = line_part(address, size); same < size && are_all(shadow.states + same, WORD, state);
         same += WORD)
        fill(shadow.states + same, WORD, transition->next);
    if (unlikely(!same)) return 0;
    sharing_mark(shadow.line, line_mask(address, same), READ);
    take_transition(transition, NULL, address, same);
    return same;
}

#define SERIES_HANDLER(name, attempt, single, sign)                                                          \
    HANDLER_HEAD(name) {                                                                                     \
        for (uint32_t site = operands >> 32, size = operands, done; size;                                    \
             address += (sign) * (int64_t)done, size -= done, site += done / WORD) {                         \
            done = limits[ONE_THREAD] ? attempt(address, accessor, size, ONE_THREAD)                         \
                                      : attempt(address, accessor, size, THREADED);                          \
            if (unlikely(!done)) single(address, accessor, site_and_size(site, done = WORD));                \
        }                                                                                                    \
    }

SERIES_HANDLER(flow_record_pushes, try_push, write_8, -1)
SERIES_HANDLER(flow_record_pops, try_pop, read_stack_8, 1)

flow_handler *flow_handler_for(uint64_t size, enum direction direction, bool is_stack) {
    static flow_handler *const reads[] = LISTED(read), *const stack_reads[] = LISTED(read_stack),
                               *const writes[] = LISTED(write);
    bool is_usual = size <= WIDEST && __builtin_popcountll(size) == 1;
    unsigned index = is_usual ? floor_log2(size) : floor_log2(WIDEST) + 1;
    return (direction == WRITE ? writes : is_stack ? stack_reads : reads)[index];
}
