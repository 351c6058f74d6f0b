// Reads call stacks from the open frames, with no unwinding.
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
