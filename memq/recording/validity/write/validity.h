// Changes the validity of bytes.
#pragma once

#include "memq/recording/validity/validity.h"

// All memory starts out inaccessible.
void validity_init(void);

// `state` is not BYTE_DETAILED.
void validity_set(uint64_t start, uint64_t end, enum validity_state state);

// The same for only those bytes whose state is in `old_states`, a set of bits.
void validity_replace(uint64_t start, uint64_t end, unsigned old_states, enum validity_state state);

enum { ACCESSIBLE_STATES = 1 << BYTE_UNDEFINED | 1 << BYTE_DETAILED | 1 << BYTE_DEFINED };

// Something other than the program's own code wrote these bytes. Does nothing unless validity is recorded.
void validity_note_write(uint64_t address, uint64_t size);

// Gives `size` accessible bytes these undefined bits. `origin` is that of the first.
void validity_set_bits(uint64_t address, const uint8_t *undefined_bits, size_t size, uint64_t origin);

// The two must not overlap.
void validity_copy(uint64_t to, uint64_t from, uint64_t size);

// The entry for `address`, with a page of its own.
struct validity_entry *validity_own_entry(uint64_t address);

// Pins the pages of [start, end) for good, and returns where the state of `start` then lies. Those of the
// other bytes follow it. Returns NULL if they cannot, which happens only across one address in each 4 MiB.
uint8_t *validity_pin(uint64_t start, uint64_t end);
