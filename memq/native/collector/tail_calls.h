// Restores the frames that tail calls left out.
//
// A function that ends by jumping to another leaves nothing on the stack. The Valgrind tool sees the jump,
// and keeps the frame. So that both recorders give a site the same Place, this reads the call
// before a return address, and if that leads elsewhere than to the next frame's function, looks for the jumps
// that connect them. A call through a register tells nothing.
#pragma once

#include <stdint.h>

enum { MAX_TAIL_CALLS = 4 };

struct call_path {
    uint64_t call;  // its address, or else one within it
    unsigned jump_count;
    uint64_t jumps[MAX_TAIL_CALLS];  // outermost first
};

// How the call before `return_address` came to the function that has the address `callee`.
struct call_path tail_calls_find(uint64_t return_address, uint64_t callee);
