// The call stacks of sites, errors and traced writes, with no unwinding.
//
// Each frame remembers its prefix: an id for its call and all those outside it. A frame's prefix is its
// caller's plus one call, and a stack is the innermost frame's prefix plus one location. Both steps are
// looked up, so only a step that is taken for the first time reads the frames. A call costs nothing for this,
// since a frame gets its prefix from the first backtrace that needs it.
#pragma once

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/write/event.h"

// The id of the running thread's stack, with the location `innermost` on top.
uint32_t calls_backtrace(uint32_t innermost);

// Whether one of the innermost open calls was made at `location`.
bool calls_is_open(uint32_t location);

// The running thread's event for the heap: one that makes an object at `location`, and one that makes none.
hot_inline struct heap_event event_at(uint32_t location) {
    return (struct heap_event){NOW->clock, NOW->thread, calls_backtrace(location)};
}
hot_inline struct heap_event event_now(void) { return (struct heap_event){NOW->clock, NOW->thread, 0}; }
