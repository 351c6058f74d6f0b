// A branch predictor of the kind that Cachegrind's manual describes. All zeros is one that has seen nothing.
//
// A conditional branch has a two-bit saturating counter, chosen by its address and the latest outcomes of
// all of them. An indirect jump or call is expected to go where it last went. Returns are never wrong.
#pragma once

#include "memq/recording/arena/basics.h"

enum { PREDICTOR_HISTORIES = 128, PREDICTOR_ADDRESSES = 128, PREDICTOR_TARGETS = 512 };

struct predictor {
    uint64_t history;
    uint8_t counters[PREDICTOR_HISTORIES][PREDICTOR_ADDRESSES];
    uint64_t targets[PREDICTOR_TARGETS];
};

// Has no branch itself, which the host would mispredict as often as the program's.
hot_inline bool predictor_misses_direction(struct predictor *predictor, uint64_t address, bool is_taken) {
    static const uint8_t next[4][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    uint64_t history = predictor->history;
    uint8_t *counter = &predictor->counters[history][address % PREDICTOR_ADDRESSES], before = *counter;
    *counter = next[before][is_taken];
    predictor->history = (history * 2 + is_taken) % PREDICTOR_HISTORIES;
    return before >> 1 ^ is_taken;
}

hot_inline bool predictor_misses_target(struct predictor *predictor, uint64_t address, uint64_t target) {
    uint64_t *last = &predictor->targets[address % PREDICTOR_TARGETS], expected = *last;
    *last = target;
    return expected != target;
}
