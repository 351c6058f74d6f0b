#include "picoql/file/keys.h"

#include <errno.h>
#include <stdlib.h>

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS };

static size_t digit_of(int64_t key, int shift) {
    return ((uint64_t)key ^ 1ULL << 63) >> shift & (DIGIT_COUNT - 1);
}

static void sort_by_digit(const struct picoql_key_entry *from, struct picoql_key_entry *to, size_t count,
                          int shift) {
    size_t starts[DIGIT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++) starts[digit_of(from[i].key, shift) + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++) starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++) to[starts[digit_of(from[i].key, shift)]++] = from[i];
}

// A radix sort over the bits in which the keys differ.
void picoql_keys_sort(struct picoql_pages *pages, struct picoql_key_entry *entries, size_t count) {
    uint64_t differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= (uint64_t)(entries[i].key ^ entries[0].key);
        is_sorted &= entries[i - 1].key <= entries[i].key;
    }
    if (is_sorted) return;
    struct picoql_key_entry *spare = malloc(count * sizeof *spare), *from = entries, *to = spare;
    if (!spare) {
        pages->error = ENOMEM;
        return;
    }
    while (differing) {
        int shift = __builtin_ctzll(differing);
        sort_by_digit(from, to, count, shift);
        differing &= ~((uint64_t)(DIGIT_COUNT - 1) << shift);
        to = from;
        from = from == entries ? spare : entries;
    }
    if (from == spare) memcpy(entries, spare, count * sizeof *spare);
    free(spare);
}
