// Follows the calls of the functions that --pool-fn declares.
//
// A block ends when the function that frees it is entered, and begins when the one that allocates it returns,
// so the allocator's own use of it does not count. A whole pool ends at the return, since clean-up handlers
// may still use its blocks. The calls may nest.
#pragma once

#include "memq/recording/arena/basics.h"

// The stack pointer with which the running thread's innermost such call will return, or 0.
extern uint64_t pool_calls_awaited_sp;

// Reads the options.
void pool_calls_init(void);

// The running thread goes on with the program's code.
void pool_calls_resume(void);

// For translated code: the entry of a function with a `pool_role`, a store while a call is awaited, and the
// awaited return.
void pool_calls_enter(uint64_t location, uint64_t clock);
void pool_calls_note_store(uint64_t address, uint64_t size);
void pool_calls_return(uint64_t result, uint64_t clock);

// Whether the running thread is inside the allocator, and these bytes are among its free blocks.
bool pool_calls_may_access(uint64_t address, uint64_t size);
