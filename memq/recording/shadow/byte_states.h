// Reads the states of bytes from the shadow, as totals or as runs.
#pragma once

#include "memq/recording/arena/basics.h"

struct byte_states {
    uint64_t unwritten, untouched, unread;
};

static inline void byte_states_add(struct byte_states *sum, const struct byte_states *more) {
    sum->unwritten += more->unwritten;
    sum->untouched += more->untouched;
    sum->unread += more->unread;
}

// Bytes in one state.
struct byte_run {
    uint64_t size : 54;
    uint64_t undefined_bits : 8;  // 0 but in the runs of validity.h
    uint64_t read : 1;
    uint64_t written : 1;
};

// The first `zeroed` bytes count as written, though not as touched.
struct byte_states byte_states_count(uint64_t start, uint64_t end, uint64_t zeroed);

// The bytes at the end of [start, end) that nothing has touched, which a smaller block would do without.
// Fewer than SPARE_MIN_BYTES count as none, since the last element's own padding may take that many.
enum { SPARE_MIN_BYTES = 16 };
uint64_t byte_states_spare(uint64_t start, uint64_t end);

// The longest run that starts at `start` and ends by `end`.
struct byte_run byte_states_run(uint64_t start, uint64_t end);

// The longest run that ends at `end` and starts no earlier than `start`.
struct byte_run byte_states_last_run(uint64_t start, uint64_t end);
