// A function's values in static single assignment form, recovered from its machine code.
//
// A home is where a value is kept: a register, or a slot, which is a scalar at a fixed place in the frame or
// at a constant address. So a variable looks the same whether or not the compiler gave it a register.
// Pointers and callees can reach a slot unseen; the dependences of the run show when they did.
#pragma once

#include "memq/analyses/loops/code/cfg.h"

// What a value may be besides the result of an instruction.
enum {
    OP_CONSTANT = OPCODE_COUNT,
    OP_LOAD,   // of an address
    OP_STORE,  // of a value, at an address
    OP_PHI,
    OP_RESULT,  // of a call
    OP_KEPT,    // a register that a call may change; the compiler reads it only if it knows better
};

// Machine code does not say which registers a call takes or a function returns.
enum liveness {
    DEAD,
    DOUBTFUL,  // at most a call or a return reads it, and only past the head of a loop
    PASSED,    // a call or a return may read it
    LIVE,
};

struct value {
    struct vertex *vertex;
    int64_t constant;  // or for OP_OTHER, what tells one function from another
    uint32_t first_operand, operand_count;
    uint32_t first_user, user_count;
    uint32_t same_as;  // for a phi that merges only one value
    uint16_t home;     // of a phi, or the slot that a copy reads or writes
    uint8_t opcode, liveness;
    bool is_floating;
};

// The value in a home when the function is entered.
#define ENTRY_VALUE(home) (1 + (home))

struct slot {
    int64_t address;  // in the frame, from the canonical frame address
    uint8_t size;
    bool is_in_frame;
    bool is_exposed;  // a pointer to it may exist
    bool overlaps;    // It overlaps another slot, and so is treated as plain memory.
};

// A basic block. A phi has an operand for each predecessor of its block, in the same order.
struct ssa_block {
    struct vertex *first, *last;
    uint32_t first_predecessor, predecessor_count;
    uint32_t first_value, end_value;
    const struct vertex *exit;  // where it leaves its loop if these two values are equal
    uint32_t counter, limit;
    int64_t stack_offset;  // of the stack pointer at its start, from the canonical frame address
};

struct ssa {
    struct cfg *cfg;
    ARRAY(struct ssa_block) blocks;  // those that the entry reaches, in reverse postorder
    ARRAY(uint32_t) predecessors;
    ARRAY(struct slot) slots;    // home REG_COUNT is the first
    ARRAY(struct value) values;  // block by block; the first is no value
    ARRAY(uint32_t) operands;
    uint32_t *users;
    bool has_frame_pointer;
};

// The steps, in order. False when memory runs out or the function is too large.
bool ssa_find_blocks(struct ssa *ssa, struct vertex *entry);
bool ssa_find_slots(struct ssa *ssa);
bool ssa_build(struct ssa *ssa);
void ssa_free(struct ssa *ssa);

// The slot's home, or 0 if the instruction's memory operand is no slot.
uint16_t ssa_slot_of(const struct ssa *ssa, const struct vertex *vertex);

static inline const struct value *value_at(const struct ssa *ssa, uint32_t id) {
    return &ssa->values.items[id];
}

static inline uint32_t value_operand(const struct ssa *ssa, const struct value *value, uint32_t index) {
    return ssa->operands.items[value->first_operand + index];
}

static inline const struct ssa_block *block_of(const struct ssa *ssa, const struct vertex *vertex) {
    return &ssa->blocks.items[vertex->block - 1];
}

static inline const struct ssa_block *block_predecessor(const struct ssa *ssa, const struct ssa_block *block,
                                                        uint32_t index) {
    return &ssa->blocks.items[ssa->predecessors.items[block->first_predecessor + index]];
}

static inline bool value_is_loop_phi(const struct value *value) {
    return value->opcode == OP_PHI && value->vertex->is_header;
}
