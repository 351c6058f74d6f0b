#include "tests/unit/profile_host.h"

#include <check.h>
#include <sys/mman.h>

#include "memq/profile/heap.h"
#include "memq/profile/private_region.h"

static uint64_t random_state, heap_top = 0x4000000;
static struct map capacities;

uint64_t random_below(uint64_t bound) { return hash_mix(hash_mix(0, ++random_state), 0) % bound; }

void arena_host_map(const struct extent *extent) {
    void *address = (void *)extent->address;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    ck_assert_ptr_eq(mmap(address, extent->size, PROT_READ | PROT_WRITE, flags, -1, 0), address);
}

void arena_host_map_private(uint64_t address, uint64_t size) {
    arena_host_map(&(struct extent){.address = address, .size = size});
}

uint64_t heap_host_allocate(uint64_t size, uint64_t alignment) {
    uint64_t address = round_up(heap_top + GRANULE, max_u64(alignment, GRANULE));
    heap_top = address + size;
    *map_at(&capacities, address) = size;
    return address;
}

// The last block's room is used again, so that objects come to follow one another at an address.
void heap_host_release(uint64_t address) {
    if (address + map_get(&capacities, address) == heap_top) heap_top = address - GRANULE;
}

uint64_t heap_host_capacity(uint64_t address) { return map_get(&capacities, address); }
void heap_host_discard(uint64_t start, uint64_t end) { (void)start, (void)end; }
void heap_host_zero(uint64_t address, uint64_t size) { (void)address, (void)size; }
void heap_host_copy(uint64_t to, uint64_t from, uint64_t size) { (void)to, (void)from, (void)size; }
uint64_t timeline_host_nanoseconds(void) { return PROFILE->clock; }

void host_begin(uint32_t keep_freed, uint64_t seed) {
    random_state = seed << 32;
    profile_init(&(struct profile_options){.keep_freed = keep_freed});
    threads_start(HOST_STACK_END, HOST_STACK_END - (8 << 20), HOST_STACK_END, true);
    PROFILE->clock = 1;
}
