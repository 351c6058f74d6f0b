// How each interposed function begins and ends.
#pragma once

#include <stdlib.h>
#include <sys/types.h>

#include "memq/native/preload/rings.h"

// The functions that the program would have called.
extern struct next_functions {
    void *(*malloc)(size_t), *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
    void *(*memalign)(size_t, size_t), *(*aligned_alloc)(size_t, size_t), *(*valloc)(size_t),
        *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*mmap)(void *, size_t, int, int, int, off_t), *(*mremap)(void *, size_t, size_t, int, ...);
    int (*munmap)(void *, size_t);
} next;

// The first call of any interposed function starts the recorder, since other libraries' constructors run
// before this one's. Returns whether it is on.
bool entry_start(void);

// Gives a ring to a thread that pthread_create did not make.
bool threads_adopt(void);

// Whether the call is to be recorded. If so, `self.producer` is set, and entry_leave must follow.
hot_inline bool entry_enter(void) {
    if (unlikely(self.is_inside) ||
        (unlikely(!__atomic_load_n(&recorder.is_on, __ATOMIC_RELAXED)) && !entry_start()))
        return false;
    self.is_inside = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return likely(self.producer) || (self.is_inside = threads_adopt());
}

hot_inline void entry_leave(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.is_inside = false;
}

// A call of one of the library's functions by the program.
struct call {
    uint64_t function;
    struct arch_frame caller;
};

#define CALL_OF(function) (&(struct call){(uint64_t)(function), ARCH_CALLER()})

static inline bool span_has(struct span span, uint64_t address) {
    return address - span.start < span.end - span.start;
}
