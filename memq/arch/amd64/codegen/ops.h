// A superblock as a list of ops, each close to one instruction of the machine.
//
// lower.c makes the list from IR, allocate.c gives each result a place, and emit.c writes the code. An op's
// result never changes, and an integer's unused upper bits are always zero.
#pragma once

#include <stdbool.h>

#include "memq/arch/amd64/codegen/encode.h"
#include "memq/arch/codegen.h"

// The result of the op with this index.
typedef uint16_t value;
enum { NO_VALUE, GUEST_STATE, FIRST_OP, MAX_OPS = 2048 };

enum op_kind {
    OP_CONSTANT,
    OP_LOAD,
    OP_ADDRESS,
    OP_ALU,            // `code` is an enum alu
    OP_MULTIPLY,       // the lower half of the product
    OP_MULTIPLY_HIGH,  // `code` is an enum multiplication
    OP_SHIFT,          // `code` is an enum shift
    OP_LOWEST_BIT,     // the number of the lowest bit that is set; anything if none is
    OP_ZERO_EXTEND,    // from `size`
    OP_SIGN_EXTEND,
    OP_COMPARE,    // 1 if the condition holds
    OP_SELECT,     // the second input if the condition holds, else the first
    OP_VECTOR,     // `code` is the opcode; with no inputs, it combines a register with itself
    OP_TO_VECTOR,  // with zeros above
    OP_LOW_WORD,   // of a vector
    OP_SIGN_BITS,  // of a vector's bytes
    OP_PURE_CALL,  // of `constant`
    FIRST_EFFECT,  // These run even if nothing uses them.
    OP_STORE = FIRST_EFFECT,
    OP_ADD_TO,      // adds `constant` to a word of memory
    OP_CALL,        // if the condition holds
    OP_RANGE_CALL,  // of RANGE_HELPER; `constant` is its second helper
    OP_KEEP,        // has no code, but makes its inputs needed
    OP_EXIT,        // to the first input if the condition holds; `code` is for the scheduler, or 0
};

// base + (index << scale) + offset. Both values may be absent.
struct address {
    value base, index;
    uint8_t scale;
    int32_t offset;
};

// A comparison of the low `size` bytes. With no `left` it always holds.
struct condition {
    value left, right;
    uint8_t size;
    uint8_t code;  // as the machine numbers it
};

// After its destination, an exit has an input for each word of the flags' record that it must store, or none.
enum { FLAG_WORDS = 4 };

enum { MAX_INPUTS = 6, VECTOR_SIZE = 16 };

struct op {
    uint8_t kind, code;
    uint8_t size;  // of its operands
    uint8_t bits;  // how many of the result's can be set, or 128 for a vector
    value inputs[MAX_INPUTS];
    struct address address;
    struct condition condition;
    uint64_t constant;

    // From allocate.c.
    value last_use;  // 0 if there is none
    uint16_t use_count;
    struct place place;
    uint32_t live_registers;  // those that a call must save
};

struct ops {
    struct op at[MAX_OPS];
    value count;
    bool is_refused;                     // so the superblock is for VEX
    uint64_t lowest_byte, highest_byte;  // of the program's code in it
};

static inline bool is_vector(const struct op *op) { return op->bits > 64; }
static inline bool is_call(const struct op *op) {
    return op->kind == OP_CALL || op->kind == OP_PURE_CALL || op->kind == OP_RANGE_CALL;
}
static inline bool is_dead(const struct op *op) { return op->kind < FIRST_EFFECT && !op->last_use; }

// Where a register waits during a call.
struct place save_slot(enum reg reg);

void ops_lower(struct ops *ops, const IRSB *superblock, const struct codegen_target *target);
void ops_allocate(struct ops *ops);
