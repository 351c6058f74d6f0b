// Finds and sorts an array's elements by a 64-bit key.
#pragma once

#include "memq/common/array.h"

// The element that `index` has for `key`, zeroed if it is new; or NULL. The array must grow in no other way.
#define ARRAY_AT_KEY(array, index, key)                                                                      \
    __extension__({                                                                                          \
        size_t position_ = key_index_position(index, key);                                                   \
        (position_ != SIZE_MAX && ARRAY_EXTEND(array, position_ + 1)) ? &(array)->items[position_] : NULL;   \
    })

// Numbers keys in the order that they first come.
struct key_index {
    struct key_slot *slots;
    size_t count, capacity;
};

// SIZE_MAX when memory runs out.
size_t key_index_position(struct key_index *index, uint64_t key);

// SIZE_MAX for a key that has not come.
size_t key_index_find(const struct key_index *index, uint64_t key);
void key_index_deinit(struct key_index *index);

// A value to be sorted by a number.
struct keyed {
    uint64_t key;
    const void *value;
};

// Stable, and linear in `count`. False when memory runs out.
bool sort_keyed(struct keyed *items, size_t count);

// The position of the first of the sorted items whose key is at least `key`.
size_t keyed_lower_bound(const struct keyed *items, size_t count, uint64_t key);
