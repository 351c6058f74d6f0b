#include "memq/tool/heap/backing.h"

#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/code.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/kernel.h"

// Valgrind would put the heap in the first 4 GiB, where any 32-bit number can look like a pointer and keep a
// lost block. These addresses lie under the main stack, and neither of their halves is a small number.
#define HIGH_START 0x1d47c00000
#define HIGH_END 0x1fc0000000

enum {
    SEARCH_STEP = 64 << 20,
    SHARED_MAPPING = 4 << 20,       // In one of this size Valgrind's allocator puts many blocks.
    MAX_CORE_ALIGNMENT = 16 << 20,  // Valgrind's allocator aborts above this.
    ZERO_BY_DISCARDING = 256 << 10,
    SHORT_LOOP = 256,
};

// glibc gives small blocks low addresses if the program is not position-independent, and old code relies on
// that.
static bool has_fixed_program(void) {
    for (uint32_t id = 1; id < MODULE_COUNT; id++)
        if (!MODULES[id].bias) return true;
    return false;
}

// Addresses are taken in turn, so that those of a large block stay unused long after it is freed.
uint64_t backing_map(uint64_t size, int protection) {
    static uint64_t next = HIGH_START;
    if (size > HIGH_END - HIGH_START || (size <= SHARED_MAPPING && has_fixed_program())) return 0;
    for (uint64_t tried = 0; tried < HIGH_END - HIGH_START; tried += SEARCH_STEP, next += SEARCH_STEP) {
        if (next + size > HIGH_END) next = HIGH_START;
        if (core_map_heap(next, size, protection)) return (next += size) - size;
    }
    return 0;
}

static struct map shifted;  // where a block really starts, if that is lower

static void *start_of(uint64_t address) {
    uint64_t start = map_get(&shifted, address);
    return (void *)(start ? start : address);
}

uint64_t backing_allocate(uint64_t size, uint64_t alignment) {
    bool is_vast = alignment > MAX_CORE_ALIGNMENT, avoids_round = alignment < HEAP_ROUND_ADDRESS;
    uint64_t slack = is_vast || avoids_round ? alignment : 0;
    uint64_t start = (uint64_t)VG_(cli_malloc)(is_vast ? GRANULE : alignment, size + slack);
    uint64_t address = round_up(start, alignment);
    if (start && avoids_round && heap_is_round(address)) address += alignment;
    if (address != start) *map_at(&shifted, address) = start;
    return address;
}

void backing_release(uint64_t address) {
    VG_(cli_free)(start_of(address));
    map_remove(&shifted, address);
}

uint64_t backing_capacity(uint64_t address) {
    void *start = start_of(address);
    return VG_(cli_malloc_usable_size)(start) - (address - (uint64_t)start);
}

void backing_discard(uint64_t start, uint64_t end) {
    start = round_up(start, VKI_PAGE_SIZE);
    end = round_down(end, VKI_PAGE_SIZE);
    if (start < end) system_call(madvise, start, end - start, MADV_DONTNEED);
}

typedef uint64_t granule __attribute__((vector_size(GRANULE), may_alias));

// A large calloc must stay untouched, as the program may count on that. Small blocks own whole granules.
void backing_zero(uint64_t address, uint64_t size) {
    uint64_t first_page = round_up(address, VKI_PAGE_SIZE),
             last_page = round_down(address + size, VKI_PAGE_SIZE);
    if (size <= SHORT_LOOP) {
        for (uint64_t offset = 0; offset < size; offset += GRANULE)
            *(granule *)(address + offset) = (granule){0};
    } else if (size >= ZERO_BY_DISCARDING &&
               system_call(madvise, first_page, last_page - first_page, MADV_DONTNEED) == 0) {
        arch_zero((void *)address, first_page - address);
        arch_zero((void *)last_page, address + size - last_page);
    } else {
        arch_zero((void *)address, size);
    }
}

void backing_copy(uint64_t to, uint64_t from, uint64_t size) {
    arch_copy((void *)to, (const void *)from, size);
}
