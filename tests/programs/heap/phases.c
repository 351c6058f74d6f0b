// Goes through block sizes in turn, and keeps a few blocks of each, which it later frees or resizes. Prints
// how many MiB of addresses that took, or fails if a block was damaged or a freed address came back too soon.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PHASE_BYTES = 6 << 20, KEPT_ONE_IN = 40, MAX_BLOCKS = PHASE_BYTES / 24, MAX_KEPT = 40000 };
enum { QUARANTINE_BYTES = 20000000, GRANULE = 16, GRANULES = (256 << 20) / GRANULE };

struct block {
    unsigned char *bytes;
    size_t size;
};

static struct block blocks[MAX_BLOCKS], kept[MAX_KEPT];
static size_t kept_count;
static uint32_t freed_bytes, due[GRANULES];
static uintptr_t lowest = UINTPTR_MAX, highest;

static unsigned next_random(void) {
    static uint64_t state = 1;
    return (state = state * 6364136223846793005 + 1442695040888963407) >> 33;
}

static uint32_t *due_at(const unsigned char *address) {
    return &due[(uintptr_t)address / GRANULE % GRANULES];
}
static unsigned char pattern(struct block block) { return (uintptr_t)block.bytes / GRANULE % 251; }

static struct block fill(struct block block) {
    memset(block.bytes, pattern(block), block.size);
    return block;
}

static void check(struct block block) {
    for (size_t i = 0; i < block.size; i += 7) assert(block.bytes[i] == pattern(block));
}

static struct block make(size_t size) {
    struct block block = {malloc(size), size};
    for (size_t i = 0; i < size; i += GRANULE) assert(*due_at(block.bytes + i) <= freed_bytes);
    if ((uintptr_t)block.bytes < lowest) lowest = (uintptr_t)block.bytes;
    if ((uintptr_t)block.bytes > highest) highest = (uintptr_t)block.bytes;
    return fill(block);
}

static void drop(struct block block) {
    *due_at(block.bytes) = (freed_bytes += block.size) + QUARANTINE_BYTES;
    free(block.bytes);
}

static void change_a_kept_block(void) {
    struct block *block = &kept[next_random() % kept_count];
    check(*block);
    if (next_random() % 2) {
        drop(*block);
        *block = kept[--kept_count];
        return;
    }
    size_t size = 1 + next_random() % (2 * block->size);
    uintptr_t old_address = (uintptr_t)block->bytes;
    unsigned char first = pattern(*block), *bytes = realloc(block->bytes, size);
    assert(bytes[0] == first);
    if ((uintptr_t)bytes != old_address) freed_bytes += block->size;
    *block = fill((struct block){bytes, size});
}

int main(void) {
    static const size_t sizes[] = {56, 72, 88, 104, 120, 152, 184, 216, 248, 312, 376, 2000, 40};
    for (size_t phase = 0; phase < sizeof sizes / sizeof *sizes; phase++) {
        size_t count = PHASE_BYTES / sizes[phase];
        for (size_t i = 0; i < count; i++) blocks[i] = make(sizes[phase] - next_random() % 8);
        for (size_t i = 0; i < kept_count / 50; i++) change_a_kept_block();
        for (size_t i = 0; i < count; i++) {
            if (next_random() % KEPT_ONE_IN)
                drop(blocks[i]);
            else
                kept[kept_count++] = blocks[i];
        }
    }
    size_t bytes = 0;
    for (size_t i = 0; i < kept_count; i++) check(kept[i]), bytes += kept[i].size;
    printf("%zu %zu %zu\n", (size_t)(highest - lowest) >> 20, kept_count, bytes);
    return 0;
}
