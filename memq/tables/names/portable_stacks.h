// What every recorder knows of a stack, and so what a fingerprint can be made of.
//
// The Valgrind tool sees each tail call, and the native recorder only those that it can infer from the code.
// So the frames that made one are left out. They also count among the exact calls, beyond which a recursion
// is folded, so all recursion is folded. In their place stands what the code alone says: the function to
// which a call leads, if that is not the next frame's.
#pragma once

#include "memq/recording/code/stacks.h"
#include "memq/symbols/binary.h"

// Fills `portable`, whose locations last until the next call. False when memory runs out.
bool portable_stack(const struct stack *stack, struct stack *portable);

// For a depth above 0 in the latest of those: the function that was called there and has no frame, or NULL.
const struct binary_function *portable_stack_hidden_callee(const struct stack *portable, uint32_t depth);
