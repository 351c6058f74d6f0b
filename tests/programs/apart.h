// Keeps the compiler from removing what a test means to observe.
#ifndef TESTS_PROGRAMS_APART_H
#define TESTS_PROGRAMS_APART_H

#include <stddef.h>
#include <stdlib.h>

// A function that keeps its name and its calls.
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

// Passes a pointer through, as if its block were used.
static inline __attribute__((always_inline)) void *opaque_or_null(void *pointer) {
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

static inline __attribute__((always_inline)) void *opaque(void *pointer) {
    if (!(pointer = opaque_or_null(pointer))) abort();
    return pointer;
}

// One access per byte.
static inline __attribute__((always_inline)) void write_bytes(void *block, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)block)[i] = 1;
}

static inline __attribute__((always_inline)) void read_bytes(const void *block, size_t size) {
    for (size_t i = 0; i < size; i++) (void)((const volatile char *)block)[i];
}

#endif
