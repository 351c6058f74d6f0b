#include "tests/unit/fake_recorder.h"

#include <check.h>
#include <sys/mman.h>

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/threads.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/write/blocks.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/write/shadow.h"

static uint64_t random_state, heap_top = 0x4000000;
static struct map capacities;

uint64_t random_below(uint64_t bound) { return hash_mix(hash_mix(0, ++random_state), 0) % bound; }

void arena_map_extent(const struct extent *extent) {
    void *address = (void *)extent->address;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    ck_assert_ptr_eq(mmap(address, extent->size, PROT_READ | PROT_WRITE, flags, -1, 0), address);
}

void arena_map_private(uint64_t address, uint64_t size) {
    arena_map_extent(&(struct extent){.address = address, .size = size});
}

uint64_t backing_allocate(uint64_t size, uint64_t alignment) {
    uint64_t address = round_up(heap_top + GRANULE, max_u64(alignment, GRANULE));
    heap_top = address + size;
    *map_at(&capacities, address) = size;
    return address;
}

// The last block's room is used again, so that objects come to follow one another at an address.
void backing_release(uint64_t address) {
    if (address + map_get(&capacities, address) == heap_top) heap_top = address - GRANULE;
}

uint64_t backing_capacity(uint64_t address) { return map_get(&capacities, address); }
void backing_discard(uint64_t start, uint64_t end) { (void)start, (void)end; }
void backing_zero(uint64_t address, uint64_t size) { (void)address, (void)size; }
void backing_copy(uint64_t to, uint64_t from, uint64_t size) { (void)to, (void)from, (void)size; }
static uint64_t elapsed_ns(void) { return NOW->clock; }

void recorder_begin(uint32_t keep_freed, uint64_t seed) {
    random_state = seed << 32;
    run_init();
    code_init();
    shadow_init();
    heap_init(keep_freed);
    accesses_init();
    calls_init(UINT32_MAX);
    heap_hooks.nanoseconds = elapsed_ns;
    threads_start(MAIN_STACK_END, MAIN_STACK_END - (8 << 20), MAIN_STACK_END, true);
    NOW->clock = 1;
}
