// A decoded machine instruction, in terms that name no processor: where control goes next, what it reads and
// writes, and what it computes, in just enough detail to follow a pointer, a counter or a sum.
#pragma once

#include "memq/arch/linkage.h"

// The general registers come first and have DWARF's numbers, as in linkage.h. The vector registers follow.
enum {
    REG_FLAGS = 32,
    REG_OPAQUE,  // stands for all registers whose values cannot be followed, such as the x87 stack
    REG_COUNT,
    // An instruction's other inputs.
    INPUT_MEMORY = REG_COUNT,
    INPUT_IMMEDIATE,
    INPUT_NONE
};

enum { MAX_INSTRUCTION_LENGTH = 15 };

#define REG_BIT(number) ((uint64_t)1 << (number))

extern const struct calling_convention {
    uint8_t integer_arguments[9], floating_arguments[9];  // in order; INPUT_NONE ends each list
    uint8_t integer_result, floating_result;
    uint64_t results, caller_saved;  // sets of registers
    int entry_stack_offset;          // of the stack pointer, from the canonical frame address
} calling_convention;

enum opcode {
    OP_OTHER,  // some function of its inputs
    OP_COPY,   // also between widths
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_MULTIPLY_ADD,  // the addend comes first
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_MIN,
    OP_MAX,
    OP_COMPARE,
    OP_SELECT,   // the second input if the flags, which are the third, meet the condition; else the first
    OP_BRANCH,   // a conditional jump
    OP_ADDRESS,  // the address of its memory operand
    OP_CALL,
    OP_RETURN,
    OP_UNKNOWN,  // its inputs do not determine it
    OPCODE_COUNT
};

struct memory_operand {
    int64_t displacement;  // Without a base, it is the whole address, even in position-independent code.
    uint8_t base, index;   // or INPUT_NONE
    uint8_t scale, size;
    bool is_read, is_written, is_thread_local;
};

struct instruction {
    uint64_t address;
    uint64_t target;  // of a direct jump or call, or 0
    // Sets of registers. Those of the memory operand are not in `reads`, nor the stack pointer in `writes`.
    uint64_t reads, writes;
    int64_t immediate;
    struct memory_operand memory;
    int32_t stack_change;  // One that is not constant counts as very large.
    uint16_t mnemonic;     // tells one OP_OTHER from another
    uint8_t length, opcode;
    uint8_t inputs[3];  // the first three, in order
    uint8_t width;      // of its narrowest operand, in bytes
    int8_t sense;       // of a condition: -1 for less, 1 for greater, else 0
    int8_t equality;    // of a jump: 1 if taken on equality, -1 if on inequality
    bool falls_through, is_jump, is_padding;
    bool is_floating, is_packed;
    bool may_test_for_zero;   // its first input
    bool repeats;             // It is a loop by itself, as a string copy is.
    bool has_implicit_store;  // off the stack, which `memory` does not describe
};

// Decodes the code that is loaded at `address`. If it is no instruction, returns false and gives one of the
// least length that does nothing and leads nowhere.
bool instruction_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *instruction);

// The constant address that its memory operand names, or 0.
static inline uint64_t instruction_fixed_address(const struct instruction *instruction) {
    const struct memory_operand *memory = &instruction->memory;
    bool is_fixed = memory->base == INPUT_NONE && memory->index == INPUT_NONE && !memory->is_thread_local;
    return is_fixed ? memory->displacement : 0;
}

// For a general or vector register.
unsigned register_dwarf_number(unsigned number);

// Whether the function that begins with `code` realigns the stack before it sets its frame pointer, as GCC's
// do. It then subtracts `lead` from the canonical frame address, and rounds that down to `alignment`.
enum { MAX_REALIGNING_BYTES = 8 * MAX_INSTRUCTION_LENGTH };
bool prologue_realigns_stack(const uint8_t *code, size_t size, uint32_t *lead, uint32_t *alignment);
