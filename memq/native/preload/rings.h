// The program's side of the channel. Nothing here allocates, changes errno or can be cancelled.
#pragma once

#include <sys/single_threaded.h>

#include "memq/native/channel.h"

#define EXPORTED __attribute__((visibility("default")))

// A thread's hold on a ring. This is private memory, so a forked child has it as it was at the fork.
struct producer {
    _Alignas(64) struct ring *ring;
    uint64_t head;
    uint64_t limit;  // Up to this head there is room, and no need to wake the collector.
    uint32_t mask;
    bool is_ending;  // its thread is, and the next may take the ring once that is gone
    // For a thread that is being created.
    void *(*start)(void *);
    void *argument;
    uint64_t stack_size;
};

extern struct producer producers[MAX_RINGS];

struct thread_state {
    struct producer *producer;
    bool is_inside;         // of memq or the allocator, whose own calls are not recorded
    uint64_t latest_block;  // that it allocated, inverted so that a leak scan sees no pointer
    uint64_t until_sample;  // in bytes, plus one; 0 before the first draw
    uint64_t random;
    struct span stack;
};

extern __thread struct thread_state self __attribute__((tls_model("initial-exec")));

// The kernel clears this page in a child. So one that ran no fork handlers writes into no ring.
struct recorder {
    _Alignas(CHANNEL_PAGE) bool is_on;
    bool counts_cycles;
    uint64_t sample_bytes;
    struct channel *channel;
};

extern struct recorder recorder;

// Makes a channel with no rings, and returns its file; or minus the error number.
int rings_create_channel(void);

// Takes over what the collector has put into the channel, and turns recording on.
void rings_begin(void);

// A ring for a thread, or NULL if there is no room for one.
struct producer *rings_take(void);

void rings_make_room(struct producer *producer);

// Returns a place for an event, which has all but its time when it is published.
hot_inline struct event *rings_next(struct producer *producer) {
    if (unlikely(producer->head == producer->limit)) rings_make_room(producer);
    return &producer->ring->events[producer->head & producer->mask];
}

hot_inline void rings_publish(struct producer *producer) {
    __atomic_store_n(&producer->head, producer->head + 1, __ATOMIC_RELAXED);
    __atomic_store_n(&producer->ring->head, producer->head, __ATOMIC_RELEASE);
}

hot_inline void rings_send(struct producer *producer, struct event event) {
    struct event *place = rings_next(producer);
    event.ticks = channel_ticks(recorder.counts_cycles, !__libc_single_threaded);
    *place = event;
    rings_publish(producer);
}

// For an event whose order among other threads' does not matter. It spares reading the clock.
hot_inline void rings_send_untimed(struct producer *producer, struct event event) {
    *rings_next(producer) = event;
    rings_publish(producer);
}

void rings_send_data(struct producer *producer, const void *bytes, size_t size);

// Waits until the program need no longer stand still.
void rings_sit_out_stop(void);

// Waits for the answer, which is in the ring. False if the collector is gone.
bool rings_request(struct producer *producer, enum request request, uint64_t argument);
