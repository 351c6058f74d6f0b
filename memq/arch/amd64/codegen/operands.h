// Gets an op's inputs to where an instruction can use them, by way of scratch registers if need be.
#pragma once

#include "memq/arch/amd64/codegen/ops.h"

struct emitter {
    const struct ops *ops;
    const VexTranslateArgs *target;
    struct code *code;
};

// These three leave the flags alone.
void operand_move(const struct emitter *emitter, enum reg to, value input);
enum reg operand_in_register(const struct emitter *emitter, value input, enum reg scratch);
struct place operand_place(const struct emitter *emitter, value input, enum reg scratch);

// Whether an instruction on `size` bytes can hold the input as an immediate.
bool operand_is_immediate(const struct emitter *emitter, value input, unsigned size);

// Uses RDX and RDI.
struct place operand_address(const struct emitter *emitter, struct address address);

// Uses RAX.
void operand_store(const struct emitter *emitter, unsigned size, struct place to, value input);

// Sets the flags, and returns the condition to test. Uses RCX and RDX.
unsigned operand_condition(const struct emitter *emitter, struct condition condition);
