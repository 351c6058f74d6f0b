// The shadows of a thread's registers. The first has their undefined bits, and the second an origin for each
// word, which means something only while the word has undefined bits.
#pragma once

#include "memq/tool/valgrind/guest.h"

enum { UNDEFINED_BITS = GUEST_STATE_SIZE, ORIGINS = 2 * GUEST_STATE_SIZE };  // to add to a register's offset

// What lets a fast translation check all that it needs at once.
#define SLOT_UNDEFINED_PARTS                                                                                 \
    ((enum guest_slot)SLOT_FIRST_SPARE)  // a bit for each guest_data_part that may be so
#define SLOT_STACK_MAP_START ((enum guest_slot)(SLOT_FIRST_SPARE + 8))
#define SLOT_STACK_MAP_STATES ((enum guest_slot)(SLOT_FIRST_SPARE + 16))

// The bits of the parts that [offset, offset + size) overlaps.
uint64_t registers_parts(int offset, int size);

// Brings those slots up to date for `parts`. For translated code, which passes its guest state.
void registers_summarise(uint8_t *state, uint64_t parts);

// The same for all, in the thread that is about to run.
void registers_resume(void);

void registers_define(ThreadId tid, int offset, int size);

// Whether any of the `size` bytes at `offset` are undefined, which lie in one word; and if so, their origin.
bool registers_find_undefined(ThreadId tid, int offset, int size, uint64_t *origin);
