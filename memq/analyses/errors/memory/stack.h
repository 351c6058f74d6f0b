// Keeps what lies below the stack pointer undefined, so that a new frame needs no marking.
//
// The marking is done as the stack pointer rises, and lags it by the red zone, in which a function may keep
// data. A call and a return mark the red zone too.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// Translated code finds the states of the stack's bytes by adding to a pointer, while the stack pointer lies
// in the mapped span, and for accesses within the margin of it.
enum { STACK_MAP_SPAN = 1 << 15, STACK_MAP_MARGIN = 1 << 13 };

struct stack_map {
    uint64_t start;
    const uint8_t *states;  // of `start`; they can be read even if no stack pointer matches the map
};

struct stack_map stack_map_around(uint64_t sp);

void stack_init(void);
void stack_begin_thread(void);

// Whether `address` lies too far below its thread's stack pointer.
bool stack_is_dead(uint64_t address);

// Whether --ignore-range-below-sp covers it.
bool stack_is_ignored(uint64_t address);

// Makes bytes inaccessible at the program's request. They may be on a stack.
void stack_fence(uint64_t start, uint64_t end);

// For translated code.
void stack_clear(uint64_t start, uint64_t size);
void stack_moved(uint64_t old_sp, uint64_t sp);

// Around a change of the stack pointer that may be a switch to another stack.
void stack_before_switch(void);
void stack_after_switch(uint64_t old_sp, uint64_t sp);
