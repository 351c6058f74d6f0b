// Splits the counts among threads and phases, at no cost per access.
//
// The counters of basic blocks are global. When the thread or the phase changes, what they have gained is
// added to the one that ran. What they gained since then belongs to the one that runs; the server adds that.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"

#define DIRTY_FLAGS REGION(uint8_t, REGION_DIRTY_FLAGS)

enum { BBS_PER_DIRTY_FLAG = 16 };

// Adds what the counters have gained to the running thread.
void accounting_charge(void);

// Whether scanning all counters has come to cost more than translating the code again with dirty flags.
bool accounting_wants_dirty_flags(void);

// Counts an access that its block's executions do not imply.
void accounting_add(enum access_mode mode, uint64_t size);

void accounting_set_counting(bool is_on);
