#include "memq/analyses/flow/pasts.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

#define PASTS REGION(struct past, REGION_PASTS)

// An earlier past and one more event. A write has no earlier one.
struct past {
    // Stands for the whole. Reads add to it, so their order makes no further pasts.
    uint64_t hash;
    union party producer;
    uint32_t earlier;
    uint32_t flow;  // that read the byte; 0 for a write or a move
};

struct step step_cache[1 << STEP_CACHE_BITS];

static struct map past_ids, function_pairs, flow_ids, thread_flow_ids;

void pasts_init(void) { arena_extend(REGION_PASTS, sizeof(struct past)); }

static uint64_t scramble(uint64_t salt, uint64_t value) {
    return hash_mix(hash_mix(hash_mix(0, salt), value), value);
}

static uint32_t intern(struct map *ids, uint64_t key, unsigned region, const void *element, size_t size) {
    uint64_t *id = map_at(ids, key);
    if (!*id) *id = arena_append(region, element, size);
    return *id;
}

static uint32_t intern_past(struct past past) {
    return intern(&past_ids, past.hash | 1, REGION_PASTS, &past, sizeof past);
}

uint32_t past_written_by(union party producer) {
    return intern_past((struct past){.hash = scramble('w', producer.both), .producer = producer});
}

uint32_t past_moved(uint32_t past) {
    const struct past *old = &PASTS[past];
    return old->flow ? intern_past((struct past){scramble('m', old->hash), old->producer, past, 0}) : past;
}

static uint32_t flow_between(uint32_t producer, uint32_t consumer, uint32_t carrier) {
    uint64_t *pair = map_at(&function_pairs, (uint64_t)producer << 32 | consumer);
    if (!*pair) *pair = function_pairs.count;
    struct flow flow = {.producer = producer, .consumer = consumer, .carrier = carrier};
    return intern(&flow_ids, *pair << 32 | carrier, REGION_FLOWS, &flow, sizeof flow);
}

static uint32_t thread_flow_between(uint32_t producer, uint32_t consumer) {
    struct thread_flow flow = {.producer = producer, .consumer = consumer};
    return intern(&thread_flow_ids, (uint64_t)producer << 32 | consumer, REGION_THREAD_FLOWS, &flow,
                  sizeof flow);
}

static bool has_read_here(uint32_t past, uint32_t flow) {
    while (PASTS[past].flow && PASTS[past].flow != flow) past = PASTS[past].earlier;
    return PASTS[past].flow;
}

static bool has_read(uint32_t past, uint32_t function) {
    while (past && FLOWS[PASTS[past].flow].consumer != function) past = PASTS[past].earlier;
    return past;
}

const struct step *past_step(uint32_t past, uint32_t carrier, union party consumer) {
    uint64_t key = step_key(past, carrier);
    struct step *step = step_slot(key, consumer);
    if (likely(step_is(step, key, consumer))) return step;

    union party producer = PASTS[past].producer;
    uint32_t flow = flow_between(producer.function, consumer.function, carrier);
    *step = (struct step){.from = key,
                          .consumer = consumer,
                          .next = past,
                          .flow = &FLOWS[flow],
                          .thread_bytes =
                              &THREAD_FLOWS[thread_flow_between(producer.thread, consumer.thread)].bytes};
    if (has_read_here(past, flow)) return step;
    step->is_fresh = !has_read(past, consumer.function);
    step->next = intern_past((struct past){PASTS[past].hash + scramble('r', flow), producer, past, flow});
    return step;
}
