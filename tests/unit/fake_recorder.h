// Stands in for the tool: an arena in private memory, and a heap of addresses with no memory behind them.
#pragma once

#include "memq/recording/arena/basics.h"

// Starts an empty profile with a main thread. Check runs each test in a process of its own.
void recorder_begin(uint32_t keep_freed, uint64_t seed);

// In [0, bound).
uint64_t random_below(uint64_t bound);

#define MAIN_STACK_END 0x1fff000000
