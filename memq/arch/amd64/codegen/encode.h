// Writes amd64 instructions as bytes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// clang-format off
enum reg {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, NO_REGISTER = XMM0 + 16,
};
// clang-format on

// An operand: the register `base`, or the memory at base + (index << scale) + offset.
struct place {
    bool is_memory;
    uint8_t base, index, scale;
    int32_t offset;
};

static inline struct place in(enum reg reg) { return (struct place){.base = reg}; }
static inline struct place at(enum reg base, int32_t offset) {
    return (struct place){.is_memory = true, .base = base, .index = NO_REGISTER, .offset = offset};
}

static inline bool fits_32_bits(uint64_t constant) { return (int64_t)constant == (int32_t)constant; }

// The numbers that choose among the instructions of one opcode.
enum alu { ALU_ADD = 0, ALU_OR = 1, ALU_AND = 4, ALU_SUB = 5, ALU_XOR = 6, ALU_COMPARE = 7 };
enum shift { SHIFT_LEFT = 4, SHIFT_RIGHT = 5, SHIFT_ARITHMETIC = 7 };
enum multiplication { MULTIPLY_UNSIGNED = 4, MULTIPLY_SIGNED = 5 };

enum { ALWAYS = 16 };  // beside the machine's conditions

struct code {
    uint8_t *next, *end;  // The caller of these functions sees that there is room.
};

void encode_bytes(struct code *code, uint64_t bytes, unsigned count);

// An instruction with a ModRM byte. `opcode` is written as in the manuals, with any prefix and escape:
// 0x660f6e. `field` is a register, or the number that extends the opcode. `size` chooses the prefixes of the
// operands' size; for vectors it is 4, which needs none.
void encode(struct code *code, uint32_t opcode, unsigned size, unsigned field, struct place place);

// These leave the flags alone. A load of less than a word clears the rest.
void encode_constant(struct code *code, enum reg to, uint64_t constant);
void encode_load(struct code *code, unsigned size, enum reg to, struct place from);
void encode_store(struct code *code, unsigned size, struct place to, enum reg from);
void encode_store_constant(struct code *code, unsigned size, struct place to, int32_t constant);

void encode_alu(struct code *code, enum alu alu, unsigned size, enum reg left, struct place right);
void encode_alu_constant(struct code *code, enum alu alu, unsigned size, struct place left, int32_t right);

// A jump whose distance takes `size` bytes, 1 or 4. Returns its end, for encode_aim.
uint8_t *encode_jump(struct code *code, unsigned condition, unsigned size);
void encode_aim(uint8_t *jump_end, unsigned size, const uint8_t *target);
