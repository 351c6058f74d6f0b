#include "memq/native/preload/blocks.h"

enum { FRACTION_BITS = 24 };

static uint64_t next_random(void) {
    if (!self.random) self.random = hash_mix(arch_ticks(false), (uint64_t)&self);
    self.random += 0x9e3779b97f4a7c15;
    return hash_mix(hash_mix(self.random >> 29, self.random), 0);
}

// -ln(u) for a uniform u, in fixed point. Floating point would set the program's exception flags. Squaring a
// number doubles its logarithm, which gives one more bit of that each time.
static uint64_t draw_exponential(void) {
    enum { LN_2 = 11629080 };
    uint64_t uniform = next_random() | 1, zeros = __builtin_clzll(uniform), mantissa = uniform << zeros >> 32,
             fraction = 0;
    for (int i = 0; i < FRACTION_BITS; i++) {
        mantissa *= mantissa;
        bool carries = mantissa >> 63;
        fraction = fraction << 1 | carries;
        mantissa >>= 31 + carries;
    }
    return (((zeros + 1) << FRACTION_BITS) - fraction) * LN_2 >> FRACTION_BITS;
}

static uint64_t draw_distance(void) {
    return (uint64_t)((unsigned __int128)draw_exponential() * recorder.sample_bytes >> FRACTION_BITS) + 1;
}

bool blocks_draw(uint64_t size) {
    uint64_t distance = self.until_sample ? self.until_sample : draw_distance();
    self.until_sample = distance > size ? distance - size : draw_distance();
    return distance <= size;
}

void blocks_send(enum event_kind kind, const void *block, uint64_t size, const struct call *call) {
    if (recorder.sample_bytes) channel_filter_add(recorder.channel, (uint64_t)block, 1);
    uint16_t stack = unwinder_send_stack(call);
    rings_send(self.producer,
               (struct event){.kind = kind, .stack = stack, .address = (uint64_t)block, .size = size});
}

// If the old block was not sampled, only the allocator knows its size, and rounds that up.
struct move blocks_moving(void *old, uint64_t size) {
    bool may_be_recorded = blocks_may_be_recorded(old), is_sampled = blocks_is_sampled(size);
    if (!may_be_recorded && !is_sampled) return (struct move){0};
    struct event event = {.kind = EVENT_MOVING,
                          .address = (uint64_t)old,
                          .size = recorder.sample_bytes ? next.malloc_usable_size(old) : 0};
    if (__libc_single_threaded)
        rings_send_untimed(self.producer, event);
    else
        rings_send(self.producer, event);
    return (struct move){true, is_sampled};
}

void blocks_moved(struct move move, const void *block, uint64_t size, const struct call *call) {
    if (block) self.latest_block = ~(uint64_t)block;
    if (block && move.is_sampled)
        blocks_send(EVENT_REALLOCATE, block, size, call);
    else if (move.is_told)
        rings_send(self.producer,
                   (struct event){.kind = EVENT_REALLOCATE, .flags = block ? EVENT_GOES_ON : 0});
}

void blocks_not_moved(struct move move) {
    if (move.is_told) rings_send(self.producer, (struct event){.kind = EVENT_NOT_MOVED});
}
