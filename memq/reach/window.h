// A window onto the program's memory, which one read fills for many neighbouring blocks.
#ifndef MEMQ_REACH_WINDOW_H
#define MEMQ_REACH_WINDOW_H

#include "memq/reach/graph.h"

enum { WINDOW_SIZE = 256 * 1024 };

// Addresses are multiples of WORD_SIZE.
struct window {
    uint64_t start;
    uint64_t end;
    bool is_hole;  // unreadable or untouched
    uint64_t words[WINDOW_SIZE / WORD_SIZE];
};

static inline bool window_holds(const struct window *window, uint64_t address) {
    return window->start <= address && address < window->end;
}

// Moves the window to start at `address`, with at least a word, and reads no further than `limit`.
// Returns the number of bytes read.
size_t window_move(struct window *window, const struct reach_callbacks *callbacks, uint64_t address,
                   uint64_t limit);

#endif
