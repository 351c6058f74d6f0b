#include "memq/arch/amd64/codegen/operands.h"

void operand_move(const struct emitter *emitter, enum reg to, value input) {
    const struct op *op = &emitter->ops->at[input];
    if (op->kind == OP_CONSTANT)
        encode_constant(emitter->code, to, op->constant);
    else
        encode_load(emitter->code, is_vector(op) ? VECTOR_SIZE : 8, to, op->place);
}

enum reg operand_in_register(const struct emitter *emitter, value input, enum reg scratch) {
    const struct op *op = &emitter->ops->at[input];
    if (op->kind != OP_CONSTANT && !op->place.is_memory) return op->place.base;
    operand_move(emitter, scratch, input);
    return scratch;
}

struct place operand_place(const struct emitter *emitter, value input, enum reg scratch) {
    const struct op *op = &emitter->ops->at[input];
    return op->kind == OP_CONSTANT ? in(operand_in_register(emitter, input, scratch)) : op->place;
}

bool operand_is_immediate(const struct emitter *emitter, value input, unsigned size) {
    const struct op *op = &emitter->ops->at[input];
    return op->kind == OP_CONSTANT && (size < 8 || fits_32_bits(op->constant));
}

struct place operand_address(const struct emitter *emitter, struct address address) {
    struct place place =
        at(address.base ? operand_in_register(emitter, address.base, RDX) : NO_REGISTER, address.offset);
    if (address.index) place.index = operand_in_register(emitter, address.index, RDI);
    place.scale = address.scale;
    return place;
}

void operand_store(const struct emitter *emitter, unsigned size, struct place to, value input) {
    if (operand_is_immediate(emitter, input, size))
        encode_store_constant(emitter->code, size, to, emitter->ops->at[input].constant);
    else
        encode_store(emitter->code, size, to,
                     operand_in_register(emitter, input, size == VECTOR_SIZE ? XMM0 : RAX));
}

unsigned operand_condition(const struct emitter *emitter, struct condition condition) {
    if (operand_is_immediate(emitter, condition.right, condition.size)) {
        encode_alu_constant(emitter->code, ALU_COMPARE, condition.size,
                            operand_place(emitter, condition.left, RCX),
                            emitter->ops->at[condition.right].constant);
    } else {
        enum reg left = operand_in_register(emitter, condition.left, RCX);
        encode_alu(emitter->code, ALU_COMPARE, condition.size, left,
                   operand_place(emitter, condition.right, RDX));
    }
    return condition.code;
}
