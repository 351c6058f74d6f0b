#include "memq/arch/amd64/codegen/build.h"

#include "memq/arch/amd64/flags.h"

static unsigned least(unsigned a, unsigned b) { return a < b ? a : b; }
static unsigned most(unsigned a, unsigned b) { return a > b ? a : b; }

value build(struct ops *ops, struct op op) {
    if (ops->count == MAX_OPS) return build_refusal(ops);
    ops->at[ops->count] = op;
    return ops->count++;
}

value build_refusal(struct ops *ops) {
    ops->is_refused = true;
    return NO_VALUE;
}

value build_constant(struct ops *ops, uint64_t constant) {
    unsigned bits = constant ? 64 - __builtin_clzll(constant) : 0;
    return build(ops, (struct op){.kind = OP_CONSTANT, .constant = constant, .bits = bits});
}

static bool is_constant(const struct ops *ops, value input) { return ops->at[input].kind == OP_CONSTANT; }

value low_bytes_of(const struct ops *ops, value input, unsigned size) {
    const struct op *op;
    while (op = &ops->at[input],
           (op->kind == OP_ZERO_EXTEND || op->kind == OP_SIGN_EXTEND) && op->size >= size)
        input = op->inputs[0];
    return input;
}

struct address address_of(const struct ops *ops, value sum) {
    const struct op *op = &ops->at[sum];
    if (op->kind == OP_ADDRESS) return op->address;
    if (op->kind == OP_CONSTANT && fits_32_bits(op->constant))
        return (struct address){.offset = op->constant};
    return (struct address){.base = sum};
}

struct condition condition_of(struct ops *ops, value flag) {
    const struct op *op = &ops->at[flag];
    if (op->kind == OP_COMPARE) return op->condition;
    if (op->kind == OP_CONSTANT && op->constant) return (struct condition){0};
    return (struct condition){flag, build_constant(ops, 0), WORD, 2 * IF_ZERO + 1};
}

value build_zero_extend(struct ops *ops, value input, unsigned size) {
    if (ops->at[input].bits <= 8 * size) return input;
    return build(ops, (struct op){.kind = OP_ZERO_EXTEND,
                                  .size = size,
                                  .bits = 8 * size,
                                  .inputs = {low_bytes_of(ops, input, size)}});
}

value build_sign_extend(struct ops *ops, value input, unsigned size) {
    if (size == WORD || ops->at[input].bits < 8 * size) return input;
    return build(ops, (struct op){.kind = OP_SIGN_EXTEND,
                                  .size = size,
                                  .bits = 64,
                                  .inputs = {low_bytes_of(ops, input, size)}});
}

static value build_address(struct ops *ops, struct address address) {
    return build(ops, (struct op){.kind = OP_ADDRESS, .bits = 64, .address = address});
}

// NO_VALUE if the offset is too large.
static value build_offset(struct ops *ops, value base, uint64_t offset) {
    struct address address = address_of(ops, base);
    if (!fits_32_bits(offset += address.offset)) return NO_VALUE;
    address.offset = offset;
    return build_address(ops, address);
}

static value build_indexed(struct ops *ops, value base, value index) {
    const struct op *shift = &ops->at[index];
    if (shift->kind == OP_SHIFT && shift->code == SHIFT_LEFT && is_constant(ops, shift->inputs[1])) {
        uint64_t scale = ops->at[shift->inputs[1]].constant;
        if (scale <= 3) return build_address(ops, (struct address){base, shift->inputs[0], scale, 0});
    }
    return build_address(ops, (struct address){base, index, 0, 0});
}

// The machine's 8-bit and 16-bit arithmetic keeps the upper bits, so those sizes are cut from a 32-bit
// result.
static value build_arithmetic(struct ops *ops, struct op op, unsigned size, value left, value right) {
    op.size = most(size, 4);
    op.inputs[0] = left = low_bytes_of(ops, left, size);
    op.inputs[1] = right = low_bytes_of(ops, right, size);
    op.bits = 8 * op.size;
    if (op.kind == OP_ALU && op.code == ALU_AND)
        op.bits = least(op.bits, least(ops->at[left].bits, ops->at[right].bits));
    if (op.kind == OP_ALU && (op.code == ALU_OR || op.code == ALU_XOR))
        op.bits = least(op.bits, most(ops->at[left].bits, ops->at[right].bits));
    return build_zero_extend(ops, build(ops, op), size);
}

value build_alu(struct ops *ops, enum alu alu, unsigned size, value left, value right) {
    if (size == WORD && (alu == ALU_ADD || alu == ALU_SUB) && is_constant(ops, right)) {
        uint64_t constant = ops->at[right].constant;
        value sum = build_offset(ops, left, alu == ALU_ADD ? constant : -constant);
        if (sum) return sum;
    }
    if (size == WORD && alu == ALU_ADD) return build_indexed(ops, left, right);
    return build_arithmetic(ops, (struct op){.kind = OP_ALU, .code = alu}, size, left, right);
}

value build_multiply(struct ops *ops, unsigned size, value left, value right) {
    return build_arithmetic(ops, (struct op){.kind = OP_MULTIPLY}, size, left, right);
}

// All shifts are of whole words, as in VEX's code.
value build_shift(struct ops *ops, enum shift shift, unsigned size, value input, value distance) {
    input =
        shift == SHIFT_ARITHMETIC ? build_sign_extend(ops, input, size) : build_zero_extend(ops, input, size);
    unsigned bits = shift == SHIFT_RIGHT ? ops->at[input].bits : 64;
    if (is_constant(ops, distance)) {
        unsigned by = ops->at[distance].constant % 64;
        if (shift == SHIFT_RIGHT) bits -= least(bits, by);
        if (shift == SHIFT_LEFT) bits = least(bits, ops->at[input].bits + by);
    }
    value inputs[] = {input, low_bytes_of(ops, distance, 1)};
    value shifted = build(
        ops, (struct op){.kind = OP_SHIFT, .code = shift, .bits = bits, .inputs = {inputs[0], inputs[1]}});
    return build_zero_extend(ops, shifted, size);
}

static value build_flag(struct ops *ops, struct condition condition) {
    return build(ops, (struct op){.kind = OP_COMPARE, .bits = 1, .condition = condition});
}

value build_compare(struct ops *ops, unsigned code, unsigned size, value left, value right) {
    return build_flag(
        ops, (struct condition){low_bytes_of(ops, left, size), low_bytes_of(ops, right, size), size, code});
}

value build_not(struct ops *ops, value flag) {
    if (ops->at[flag].kind != OP_COMPARE) return build_alu(ops, ALU_XOR, 4, flag, build_constant(ops, 1));
    struct condition opposite = ops->at[flag].condition;
    opposite.code ^= 1;
    return build_flag(ops, opposite);
}

value build_vector(struct ops *ops, uint8_t opcode, value left, value right) {
    return build(ops, (struct op){.kind = OP_VECTOR, .code = opcode, .bits = 128, .inputs = {left, right}});
}
