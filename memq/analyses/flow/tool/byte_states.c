#include "memq/analyses/flow/tool/byte_states.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define BYTE_STATES REGION(struct byte_state, REGION_BYTE_STATES)

// A state is an earlier state plus one event. A write starts afresh.
struct byte_state {
    // Identifies the state. Each read adds a term, so the order of the reads makes no difference.
    uint64_t hash;
    union endpoint producer;
    uint32_t earlier;
    uint32_t flow;  // that read the byte; 0 for a write or a move
};

static struct map state_ids, function_pairs, flow_ids, thread_flow_ids;

void byte_states_init(void) {
    arena_extend(REGION_BYTE_STATES, sizeof(struct byte_state));
    arena_map_private((uint64_t)TRANSITIONS, sizeof *TRANSITIONS << TRANSITION_CACHE_BITS);
}

static uint64_t scramble(uint64_t salt, uint64_t value) {
    return hash_mix(hash_mix(hash_mix(0, salt), value), value);
}

static uint32_t intern(struct map *ids, uint64_t key, unsigned region, const void *element, size_t size) {
    uint64_t *id = map_at(ids, key);
    if (!*id) *id = arena_append(region, element, size);
    return *id;
}

static uint32_t intern_state(struct byte_state state) {
    return intern(&state_ids, state.hash | 1, REGION_BYTE_STATES, &state, sizeof state);
}

uint32_t byte_state_written_by(union endpoint producer) {
    return intern_state((struct byte_state){.hash = scramble('w', producer.both), .producer = producer});
}

uint32_t byte_state_moved(uint32_t state) {
    const struct byte_state *old = &BYTE_STATES[state];
    return old->flow ? intern_state((struct byte_state){scramble('m', old->hash), old->producer, state, 0})
                     : state;
}

static uint32_t flow_between(uint32_t producer, uint32_t consumer, uint32_t storage) {
    uint64_t *pair = map_at(&function_pairs, (uint64_t)producer << 32 | consumer);
    if (!*pair) *pair = function_pairs.count;
    struct flow flow = {.producer = producer, .consumer = consumer, .storage = storage};
    return intern(&flow_ids, *pair << 32 | storage, REGION_FLOWS, &flow, sizeof flow);
}

static uint32_t thread_flow_between(uint32_t producer, uint32_t consumer) {
    struct thread_flow flow = {.producer = producer, .consumer = consumer};
    return intern(&thread_flow_ids, (uint64_t)producer << 32 | consumer, REGION_THREAD_FLOWS, &flow,
                  sizeof flow);
}

static bool has_read_here(uint32_t state, uint32_t flow) {
    while (BYTE_STATES[state].flow && BYTE_STATES[state].flow != flow) state = BYTE_STATES[state].earlier;
    return BYTE_STATES[state].flow;
}

static bool has_read(uint32_t state, uint32_t function) {
    while (state && FLOWS[BYTE_STATES[state].flow].consumer != function) state = BYTE_STATES[state].earlier;
    return state;
}

const struct transition *byte_state_transition(uint32_t state, uint32_t storage, union endpoint consumer) {
    uint64_t key = transition_key(state, storage);
    struct transition *transition = transition_slot(key, consumer);
    if (likely(transition_matches(transition, key, consumer))) return transition;

    union endpoint producer = BYTE_STATES[state].producer;
    uint32_t flow = flow_between(producer.function, consumer.function, storage);
    *transition = (struct transition){
        .from = key,
        .consumer = consumer,
        .next = state,
        .flow = &FLOWS[flow],
        .thread_bytes = &THREAD_FLOWS[thread_flow_between(producer.thread, consumer.thread)].bytes};
    if (has_read_here(state, flow)) return transition;
    transition->is_fresh = !has_read(state, consumer.function);
    transition->next = intern_state(
        (struct byte_state){BYTE_STATES[state].hash + scramble('r', flow), producer, state, flow});
    return transition;
}
