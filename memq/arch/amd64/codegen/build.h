// Adds ops to the list. Each function folds what the machine can do in one instruction, so that the ops which
// it looks through become dead.
#pragma once

#include "memq/arch/amd64/codegen/ops.h"

enum { WORD = 8 };

value build(struct ops *ops, struct op op);

// Gives the superblock up.
value build_refusal(struct ops *ops);

value build_constant(struct ops *ops, uint64_t constant);

// A value whose low `size` bytes are those of `input`. The others may be anything.
value low_bytes_of(const struct ops *ops, value input, unsigned size);

struct address address_of(const struct ops *ops, value sum);
struct condition condition_of(struct ops *ops, value flag);

// These take the low `size` bytes of their inputs.
value build_zero_extend(struct ops *ops, value input, unsigned size);
value build_sign_extend(struct ops *ops, value input, unsigned size);
value build_alu(struct ops *ops, enum alu alu, unsigned size, value left, value right);
value build_multiply(struct ops *ops, unsigned size, value left, value right);
value build_shift(struct ops *ops, enum shift shift, unsigned size, value input, value distance);
value build_compare(struct ops *ops, unsigned code, unsigned size, value left, value right);

value build_not(struct ops *ops, value flag);
value build_vector(struct ops *ops, uint8_t opcode, value left, value right);
