// Which local variable is in a register or a place in the frame at one instruction. The rules of binary.h
// apply.
#pragma once

#include "memq/symbols/binary.h"

struct local {
    const char *name;  // NULL if there is none
    uint64_t size;
    uint32_t line;
    bool is_inner;  // its scope does not hold the instruction
};

// Call this before anything reads the DWARF.
void locals_enable(struct binary *binary);

// Whether debug info describes the variables of the function at `address`.
bool locals_are_known(struct binary *binary, uint64_t address);

// `number` is DWARF's for the register.
struct local locals_in_register(struct binary *binary, uint64_t address, unsigned number);

// Both offsets are from the canonical frame address; the second is the stack pointer's.
struct local locals_in_frame(struct binary *binary, uint64_t address, int64_t offset, int64_t stack_offset);

// Whether the source changes a variable in the loop from `head` to `latch`, but unrolling has cancelled that
// out, as with `sign = -sign`. `changing` has a bit for each register that differs between iterations.
bool locals_cancel_out(struct binary *binary, uint64_t head, uint64_t latch, uint64_t changing);

enum result { RESULT_INTEGER = 1, RESULT_FLOATING = 2 };

// The set of the kinds of register that the machine function at `address` may return something in.
unsigned locals_results(struct binary *binary, uint64_t address);
