// The shadows of an operation's result, from its operands.
//
// A bit of the result is called defined only if it is the same for all values of the operands' undefined
// bits. The rules for sums and comparisons find out by trying the least and the greatest value of each
// operand.
#pragma once

#include "memq/analyses/errors/instrument/bits.h"

// `result` has its value.
void rules_apply(IROp op, const struct shadowed *operands, int count, struct shadowed *result);
void rules_apply_choice(struct shadowed condition, struct shadowed yes, struct shadowed no,
                        struct shadowed *result);
void rules_apply_helper(const IRCallee *helper, const struct shadowed *operands, int count,
                        struct shadowed *result);

// Whether any bit of the operands is undefined, as `bits`, with the origin of the first operand that has one.
struct shadowed rules_any_of(const struct shadowed *operands, int count);
