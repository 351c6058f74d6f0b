#include "memq/native/collector/sources.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include "memq/native/collector/events.h"
#include "memq/native/collector/program.h"
#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/write/timeline.h"
#include "memq/recording/link.h"

enum { PREFETCHED_EVENTS = 24, EVENTS_PER_REPORT = 1024 };

struct source *sources[MAX_RINGS];
uint32_t source_count;

void sources_extend(uint32_t count) {
    for (; source_count < min_u64(count, MAX_RINGS); source_count++) {
        struct ring *ring = mmap(NULL, ring_bytes(source_count), PROT_READ | PROT_WRITE, MAP_SHARED,
                                 SERVER_FD_ARENA, ring_offset(source_count));
        if (ring == MAP_FAILED) host_out_of_memory(ring_bytes(source_count));
        struct source *source = sources[source_count] = host_allocate(sizeof *source);
        source->ring = ring;
        source->mask = ring_capacity(source_count) - 1;
    }
}

void sources_clear(void) {
    while (source_count) {
        struct source *source = sources[--source_count];
        munmap(source->ring, ring_bytes(source_count));
        free(source->data.items);
        free(source->interpreted.items);
        free(source);
    }
}

static void wake(struct ring *ring) {
    if (!shared_load(ring->is_waiting)) return;
    shared_store(ring->is_waiting, false);
    __atomic_add_fetch(&ring->progress, 1, __ATOMIC_SEQ_CST);
    system_call(futex, &ring->progress, FUTEX_WAKE, 1);
}

static void report_tail(struct source *source) {
    shared_store(source->ring->tail, source->tail);
    if (source->head - source->tail <= source->mask / 2 && !source->is_asking) wake(source->ring);
}

void sources_answer(struct source *source, bool has_succeeded, int64_t value) {
    source->is_asking = false;
    source->data.count = 0;
    source->ring->has_succeeded = has_succeeded;
    source->ring->value = value;
    __atomic_add_fetch(&source->ring->answers, 1, __ATOMIC_SEQ_CST);
    wake(source->ring);
}

hot_inline uint64_t next_ticks(const struct source *source) {
    return source->ring->events[source->tail & source->mask].ticks;
}

// Records one ring's events up to the time `until`.
static void drain_one(struct source *source, uint64_t until) {
    for (const struct event *events = source->ring->events; source->tail < source->head;) {
        struct event event = events[source->tail & source->mask];
        if (event.ticks > until) return;
        __builtin_prefetch(&events[(source->tail + PREFETCHED_EVENTS) & source->mask]);
        blocks_prefetch(events[(source->tail + PREFETCHED_EVENTS / 2) & source->mask].address,
                        events[(source->tail + PREFETCHED_EVENTS / 4) & source->mask].address);
        NOW->clock = max_u64(NOW->clock, program_time_at(event.ticks));
        events_record(source, &event);
        if (++source->tail % EVENTS_PER_REPORT == 0) report_tail(source);
    }
}

// A binary heap of the rings that have events, by the time of the next.
static struct waiting {
    uint64_t ticks;
    struct source *source;
} queue[MAX_RINGS];

static void sift_down(uint32_t position, uint32_t count) {
    for (uint32_t child; (child = 2 * position + 1) < count; position = child) {
        child += child + 1 < count && queue[child + 1].ticks < queue[child].ticks;
        if (queue[position].ticks <= queue[child].ticks) return;
        struct waiting later = queue[position];
        queue[position] = queue[child];
        queue[child] = later;
    }
}

static void merge(uint32_t count, uint64_t until) {
    for (uint32_t position = count / 2; position-- > 0;) sift_down(position, count);
    while (count && queue[0].ticks <= until) {
        struct source *source = queue[0].source;
        uint64_t second = min_u64(count > 1 ? queue[1].ticks : until, count > 2 ? queue[2].ticks : until);
        drain_one(source, min_u64(second, until));
        queue[0] =
            source->tail < source->head ? (struct waiting){next_ticks(source), source} : queue[--count];
        sift_down(0, count);
    }
}

// The clock is read before the heads. So all that an event up to that time depends on is among those read.
void sources_drain(const uint64_t *heads, uint32_t head_count) {
    uint64_t until, now = program_now(&until);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    sources_extend(shared_load(channel->ring_count));
    uint32_t count = 0;
    for (uint32_t i = 0; i < source_count; i++) {
        struct source *source = sources[i];
        uint64_t head = shared_load(source->ring->head);
        if (heads) head = i < head_count ? min_u64(heads[i], head) : 0;
        source->head = min_u64(max_u64(head, source->tail), source->tail + source->mask + 1);
        if (source->tail < source->head) queue[count++] = (struct waiting){next_ticks(source), source};
    }
    merge(count, heads ? UINT64_MAX : until);
    FOR_EACH_SOURCE(source)
    if (shared_load(source->ring->tail) != source->tail || shared_load(source->ring->is_waiting))
        report_tail(source);
    if (heads) return;
    NOW->clock = max_u64(NOW->clock, now);
    timeline_catch_up(NOW->clock);
}
