// Reads the states of an object's bytes from the shadow, as totals or as runs.
#ifndef MEMQ_PROFILE_BYTE_STATES_H
#define MEMQ_PROFILE_BYTE_STATES_H

#include "memq/profile/objects.h"

// Bytes in one state.
struct byte_run {
    uint64_t size : 62;
    uint64_t read : 1;
    uint64_t written : 1;
};

// For a live heap or pool object.
void byte_states_count(const struct object *object, struct byte_states *states);

// The bytes at the end of [start, end) that nothing has touched, which a smaller block would do without.
// Fewer than SPARE_MIN_BYTES count as none, since the last element's own padding may take that many.
enum { SPARE_MIN_BYTES = 16 };
uint64_t byte_states_spare(uint64_t start, uint64_t end);

// The longest run that starts at `start` and ends by `end`.
struct byte_run byte_states_run(uint64_t start, uint64_t end);

// The longest run that ends at `end` and starts no earlier than `start`.
struct byte_run byte_states_last_run(uint64_t start, uint64_t end);

#endif
