// What one instruction computes, in just enough detail to tell a counter or an accumulator from other values.
#ifndef MEMQ_ANALYSES_LOOPS_OPERATION_H
#define MEMQ_ANALYSES_LOOPS_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

// General registers have the processor's numbers. The x87 stack is taken for one register.
enum {
    REG_RAX,
    REG_RCX,
    REG_RDX,
    REG_RSP = 4,
    REG_RBP,
    REG_RSI,
    REG_RDI,
    REG_R8,
    REG_R9,
    REG_XMM0 = 16,
    REG_XMM1,
    REG_FLAGS = 32,
    REG_X87,
    REG_COUNT,
    // An instruction's other inputs.
    INPUT_MEMORY = REG_COUNT,
    INPUT_IMMEDIATE,
    INPUT_NONE
};

#define REG_BIT(number) ((uint64_t)1 << (number))
#define RESULT_REGISTERS (REG_BIT(REG_RAX) | REG_BIT(REG_RDX) | REG_BIT(REG_XMM0) | REG_BIT(REG_XMM1))
#define CALLER_SAVED_REGISTERS ((REG_BIT(REG_COUNT) - 1) & ~(uint64_t)0xf038)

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
    OP_SELECT,  // the second input if the flags, which are the third, meet the condition; else the first
    OP_BRANCH,
    OP_ADDRESS,
    OP_CALL,
    OP_RETURN,
    OP_UNKNOWN,  // its inputs do not determine it

    // Only values have these.
    OP_CONSTANT,
    OP_LOAD,   // of an address
    OP_STORE,  // of a value, at an address
    OP_PHI,
    OP_RESULT,  // of a call
    OP_KEPT,    // a register that a call may change; the compiler reads it only if it knows better
};

struct memory_operand {
    int64_t displacement;  // the whole address, without a base
    uint8_t base, index;   // or INPUT_NONE
    uint8_t scale, size;
    bool is_read, is_written, is_thread_local;
};

struct operation {
    uint64_t reads, writes;  // registers; those of the address are not in `reads`
    int64_t immediate;
    struct memory_operand memory;
    int32_t stack_change;
    uint16_t mnemonic;
    uint8_t opcode;
    uint8_t inputs[3];  // in order; OP_OTHER and OP_UNKNOWN have only `reads`
    int8_t sense;       // of a condition: -1 for less, 1 for greater, else 0
    int8_t equality;    // of a jump: 1 if taken on equality, -1 if on inequality
    bool is_floating, is_packed;
};

struct ZydisDecodedInstruction_;
struct ZydisDecodedOperand_;

// `next` is the address of the instruction after it.
struct operation operation_of(const struct ZydisDecodedInstruction_ *instruction,
                              const struct ZydisDecodedOperand_ *operands, uint64_t next);

#endif
