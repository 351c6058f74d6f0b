// Begins a run. A recorder fills in the fields of `struct run` itself.
#pragma once

#include "memq/recording/arena/basics.h"

// Creates the arena, with an empty run and its main thread.
void run_init(void);

// Returns the id of a new thread, which has no stack yet.
uint32_t run_add_thread(uint64_t time);
