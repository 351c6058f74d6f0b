// Splits the counts among threads and phases, at no cost per access.
//
// The counters of basic blocks are global. When the thread or the phase changes, what they have gained is
// added to the one that ran. The server finds the rest by subtraction.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"

#define CARDS REGION(uint8_t, REGION_CARDS)

enum { BLOCKS_PER_CARD = 16 };

void tally_settle(void);

// Whether settling has come to cost more than translating all code again with cards would.
bool tally_wants_cards(void);

// Counts an access that its block's executions do not imply.
void tally_add(enum access_mode mode, uint64_t size);

void tally_set_counting(bool is_on);
