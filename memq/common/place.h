// A stack's Place is the frame that a user would look at: the innermost one in the program's own code, or
// else the innermost one in a runtime library, where an interpreted frame goes before native ones. An
// interpreter and its standard library are runtime libraries. An allocator's frames are never chosen.
//
// The server chooses it for each stack. With a query-time --alloc-fn, a client chooses it again from the same
// frames, through the SQL function _choose_place().
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Starts as all zeros.
struct place_choice {
    uint32_t place;  // 0 while every frame was an allocator's
    bool is_own, is_interpreted;
};

// Takes a stack's frames in turn, innermost first.
static inline void place_consider(struct place_choice *choice, uint32_t place, bool is_allocator,
                                  bool is_runtime, bool is_interpreted) {
    if (is_allocator || choice->is_own) return;
    if (!is_runtime || !choice->place || (is_interpreted && !choice->is_interpreted))
        *choice = (struct place_choice){place, !is_runtime, is_interpreted};
}
