// What all of memq/recording shares. That folder is freestanding C, since the Valgrind tool has no libc.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define hot_inline static inline __attribute__((always_inline))

// SIGKILL can land between any two stores, and the server then reads what is there. Whatever is written
// before this fence is complete by the time that the store after it makes it visible.
#define publish_fence() __atomic_thread_fence(__ATOMIC_RELEASE)

// For words that another thread or process changes or watches.
#define shared_load(word) __atomic_load_n(&(word), __ATOMIC_SEQ_CST)
#define shared_store(word, value) __atomic_store_n(&(word), value, __ATOMIC_SEQ_CST)

static inline uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t round_down(uint64_t value, uint64_t power_of_two) { return value & -power_of_two; }
static inline uint64_t round_up(uint64_t value, uint64_t power_of_two) {
    return round_down(value + power_of_two - 1, power_of_two);
}
static inline unsigned floor_log2(uint64_t value) { return 63 - __builtin_clzll(value); }

static inline uint64_t nanoseconds(uint64_t seconds, uint64_t more) { return seconds * 1000000000 + more; }

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

struct span {
    uint64_t start, end;
};

enum direction { READ, WRITE, DIRECTIONS };

struct counts {
    uint64_t accesses[DIRECTIONS];
    uint64_t bytes[DIRECTIONS];
};

static inline void counts_add(struct counts *sum, const struct counts *more) {
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        sum->accesses[direction] += more->accesses[direction];
        sum->bytes[direction] += more->bytes[direction];
    }
}

// Stops at zero, which only an update torn by SIGKILL can reach.
static inline void counts_subtract(struct counts *sum, const struct counts *less) {
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        sum->accesses[direction] -= min_u64(less->accesses[direction], sum->accesses[direction]);
        sum->bytes[direction] -= min_u64(less->bytes[direction], sum->bytes[direction]);
    }
}
