// Growing arrays, alone or with an index by key. All zeros is an empty one.
#ifndef MEMQ_TABLES_VECTOR_H
#define MEMQ_TABLES_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// Adds zeroed items until there are at least `wanted`. False when memory runs out.
#define vector_extend(vector, wanted)                                                                        \
    vector_extend_((void **)&(vector)->items, &(vector)->count, &(vector)->capacity,                         \
                   sizeof *(vector)->items, wanted)

// Adds one zeroed item and gives its address, or NULL.
#define vector_push(vector)                                                                                  \
    (vector_extend(vector, (vector)->count + 1) ? &(vector)->items[(vector)->count - 1] : NULL)

// The item that `index` has for `key`, added if it is new; or NULL. The vector must grow in no other way.
#define vector_at_key(vector, index, key)                                                                    \
    __extension__({                                                                                          \
        size_t position_ = key_index_position(index, key);                                                   \
        position_ != SIZE_MAX &&vector_extend(vector, position_ + 1) ? &(vector)->items[position_] : NULL;   \
    })

bool vector_grow_(void **items, size_t *count, size_t *capacity, size_t item_size, size_t wanted);

static inline bool vector_extend_(void **items, size_t *count, size_t *capacity, size_t item_size,
                                  size_t wanted) {
    if (wanted > *capacity) return vector_grow_(items, count, capacity, item_size, wanted);
    if (wanted > *count) *count = wanted;
    return true;
}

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

#endif
