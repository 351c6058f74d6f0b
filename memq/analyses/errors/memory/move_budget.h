// Decides whether a realloc of a large block moves it although it would fit where it is.
//
// A move makes every stale pointer to the block show. But to copy a buffer at each small step of its growth
// takes quadratic time. So all reallocs move while they have copied no more bytes than the program has run
// instructions. Beyond that, each call stack still gets some moves, so that no piece of code goes unchecked.
#pragma once

#include "memq/recording/arena/basics.h"

void move_budget_init(void);

// Whether the realloc at `location` may copy `bytes`. If so, they are taken from the budget.
bool move_budget_take(uint64_t bytes, uint32_t location);
