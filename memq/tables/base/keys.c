#include "memq/tables/base/keys.h"

#include <stdlib.h>
#include <string.h>

#include "memq/recording/arena/basics.h"

enum { MIN_CAPACITY = 16, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

struct key_slot {
    uint64_t key;
    size_t number;  // the position plus one; 0 when vacant
};

static struct key_slot *probe(struct key_slot *slots, size_t capacity, uint64_t key) {
    size_t i = hash_mix(0, key) & (capacity - 1);
    while (slots[i].number && slots[i].key != key) i = (i + 1) & (capacity - 1);
    return &slots[i];
}

static bool grow_index(struct key_index *index) {
    size_t capacity = max_u64(4 * index->capacity, MIN_CAPACITY);
    struct key_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots) return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].number) *probe(slots, capacity, index->slots[i].key) = index->slots[i];
    free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
    return true;
}

size_t key_index_position(struct key_index *index, uint64_t key) {
    if (4 * index->count >= 3 * index->capacity && !grow_index(index)) return SIZE_MAX;
    struct key_slot *slot = probe(index->slots, index->capacity, key);
    if (!slot->number) *slot = (struct key_slot){key, ++index->count};
    return slot->number - 1;
}

size_t key_index_find(const struct key_index *index, uint64_t key) {
    return index->capacity ? probe(index->slots, index->capacity, key)->number - 1 : SIZE_MAX;
}

void key_index_deinit(struct key_index *index) {
    free(index->slots);
    *index = (struct key_index){0};
}

static void distribute(struct keyed *to, const struct keyed *from, size_t count, unsigned shift) {
    size_t starts[RADIX + 1] = {0};
    for (size_t i = 0; i < count; i++) starts[(from[i].key >> shift) % RADIX + 1]++;
    for (size_t digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++) to[starts[(from[i].key >> shift) % RADIX]++] = from[i];
}

bool sort_keyed(struct keyed *items, size_t count) {
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        is_sorted &= items[i].key >= items[i - 1].key;
    }
    if (is_sorted) return true;
    struct keyed *spare = array_allocate(count, sizeof *spare), *from = items, *to = spare;
    if (!spare) return false;
    for (unsigned shift = __builtin_ctzll(varying); shift < 64 && varying >> shift; shift += RADIX_BITS) {
        distribute(to, from, count, shift);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}

size_t keyed_lower_bound(const struct keyed *items, size_t count, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
