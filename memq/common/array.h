// Growable arrays, and sorted arrays of structures whose first member is a 64-bit address.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// All zeros is an empty one.
#define ARRAY(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// Appends an element. False when memory runs out, here and below.
#define ARRAY_PUSH(array, ...)                                                                               \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

// Appends zeroed elements until there are at least `wanted`.
#define ARRAY_EXTEND(array, wanted)                                                                          \
    (ARRAY_RESERVE(array, wanted) &&                                                                         \
     (array_zero_up_to((array)->items, &(array)->count, wanted, sizeof *(array)->items), true))

#define ARRAY_RESERVE(array, wanted)                                                                         \
    ((array)->items = array_make_room((array)->items, wanted, &(array)->capacity, sizeof *(array)->items),   \
     (array)->capacity >= (wanted))

#define ARRAY_SORT(array, compare) array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

// The last element whose address is at most `address`, or NULL.
#define ARRAY_FLOOR(array, address)                                                                          \
    ((__typeof__((array)->items))array_floor((array)->items, (array)->count, sizeof *(array)->items, address))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Spares a large allocation most of its page faults and TLB misses.
static inline void *prefer_huge_pages(void *memory, size_t size) {
    enum { PAGE_BYTES = 4096, LARGE_BYTES = 4 << 20 };
    size_t skew = (uintptr_t)memory % PAGE_BYTES;
    if (memory && size >= LARGE_BYTES) madvise((char *)memory - skew, size + skew, MADV_HUGEPAGE);
    return memory;
}

// As calloc, for an array that can be large and will be filled.
static inline void *array_allocate(size_t count, size_t item_size) {
    return prefer_huge_pages(calloc(count, item_size), count * item_size);
}

// Returns the items, moved if they had to grow. On failure, they and `*capacity` stay as they were.
static inline void *array_make_room(void *items, size_t wanted, size_t *capacity, size_t item_size) {
    if (wanted <= *capacity) return items;
    size_t larger = *capacity ? 2 * *capacity : 16;
    if (larger < wanted) larger = wanted;
    void *moved = reallocarray(items, larger, item_size);
    if (!moved) return items;
    *capacity = larger;
    return prefer_huge_pages(moved, larger * item_size);
}

static inline void array_zero_up_to(void *items, size_t *count, size_t wanted, size_t item_size) {
    if (wanted <= *count) return;
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
}

static inline void array_sort(void *items, size_t count, size_t item_size,
                              int (*compare)(const void *, const void *)) {
    if (count > 1) qsort(items, count, item_size, compare);
}

static inline void *array_floor(const void *items, size_t count, size_t item_size, uint64_t address) {
    if (count == 0 || *(const uint64_t *)items > address) return NULL;
    const char *floor = items;
    while (count > 1) {
        const char *middle = floor + count / 2 * item_size;
        floor = *(const uint64_t *)middle <= address ? middle : floor;
        count -= count / 2;
    }
    return (void *)floor;
}

static inline int compare_numbers(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static inline int compare_addresses(const void *a, const void *b) {
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}
