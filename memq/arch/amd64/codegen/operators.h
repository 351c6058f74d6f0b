// What each of VEX's operators is in ops.
#pragma once

#include "memq/arch/amd64/codegen/ops.h"

// A value of the IR. Only I128 and V256 have an upper half.
struct halves {
    value low, high;
};

// The opcodes of the vector instructions that other files need too.
enum { PCMPEQD = 0x76, PXOR = 0xef };

struct halves operators_unary(struct ops *ops, IROp op, struct halves operand);
struct halves operators_binary(struct ops *ops, IROp op, struct halves left, struct halves right);
