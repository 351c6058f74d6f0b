#include "memq/recording/heap/write/freed.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/event.h"
#include "memq/recording/validity/validity.h"

hot_inline void write_record(struct object_record *to, const struct object_record *record) {
    to->id = 0;
    publish_fence();
    __builtin_memcpy(&to->address, &record->address, sizeof *to - offsetof(struct object_record, address));
    if (unlikely(heap_hooks.keep_with_record)) heap_hooks.keep_with_record(record, freed_position(FREED, to));
    publish_fence();
    to->id = record->id;
}

static uint64_t size_at(uint32_t position) { return FREED->largest[FREED->by_size[position]].record.size; }

static void sift_down(uint32_t position) {
    for (uint32_t child; (child = 2 * position + 1) < LARGEST_KEPT; position = child) {
        if (child + 1 < LARGEST_KEPT && size_at(child + 1) < size_at(child)) child++;
        if (size_at(position) <= size_at(child)) return;
        uint16_t index = FREED->by_size[position];
        FREED->by_size[position] = FREED->by_size[child];
        FREED->by_size[child] = index;
    }
}

static void keep_runs(struct large_record *large, const struct object_record *record) {
    static struct byte_run runs[MAX_KEPT_RUNS];
    uint32_t count = 0;
    uint64_t end = record->has_states ? record->address + record->size : 0, same_bits_end = 0;
    for (uint64_t start = record->address; start < end && count < MAX_KEPT_RUNS; start += runs[count++].size)
        runs[count] = validity_byte_run(start, end, &same_bits_end);
    if (count == MAX_KEPT_RUNS) large->last_run = validity_last_byte_run(record->address, end);
    arena_release(large->runs, large->run_count * sizeof *runs);
    large->runs = __builtin_memcpy(arena_allocate(count * sizeof *runs), runs, count * sizeof *runs);
    large->run_count = count;
}

static __attribute__((noinline)) void keep_large(const struct object_record *record) {
    bool is_full = FREED->largest_count == LARGEST_KEPT;
    struct large_record *large = &FREED->largest[is_full ? FREED->by_size[0] : FREED->largest_count];
    large->record.id = 0;
    publish_fence();
    large->number = FREED->count;
    keep_runs(large, record);
    write_record(&large->record, record);
    if (is_full) {
        sift_down(0);
    } else {
        FREED->by_size[FREED->largest_count] = FREED->largest_count;
        if (++FREED->largest_count < LARGEST_KEPT) return;
        for (uint32_t position = LARGEST_KEPT / 2; position-- > 0;) sift_down(position);
    }
    FREED->size_to_beat = size_at(0) + 1;
}

void freed_keep(const struct object_record *record) {
    if (unlikely(record->size >= FREED->size_to_beat)) keep_large(record);
    if (likely(FREED->capacity)) {
        if (unlikely(FREED->count < FREED->capacity)) arena_extend(REGION_RECENT, sizeof *RECENT);
        write_record(&RECENT[FREED->next], record);
        for (size_t line = 0; line < sizeof *RECENT; line += 64)
            __builtin_prefetch((const char *)&RECENT[FREED->next + 4] + line, 1);
        if (++FREED->next == FREED->capacity) FREED->next = 0;
    }
    publish_fence();
    FREED->count++;
}
