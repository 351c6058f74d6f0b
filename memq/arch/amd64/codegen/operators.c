#include "memq/arch/amd64/codegen/operators.h"

#include <valgrind.h>

#include "memq/arch/amd64/codegen/build.h"
#include "memq/arch/amd64/flags.h"

enum { PUNPCKLBW = 0x60, PUNPCKLWD = 0x61, PUNPCKLDQ = 0x62, PUNPCKLQDQ = 0x6c, PUNPCKHQDQ = 0x6d };
enum { EQUAL = 2 * IF_ZERO, NOT_EQUAL };

// VEX numbers most operators in runs, for operands of 1, 2, 4 and 8 bytes.
#define SIZES(name) Iop_##name##8 ... Iop_##name##64
#define SIZE(name) (1U << (op - Iop_##name##8))

static value upper_half(struct ops *ops, value whole, unsigned half_size) {
    return build_shift(ops, SHIFT_RIGHT, 2 * half_size, whole, build_constant(ops, 8ULL * half_size));
}

static value joined(struct ops *ops, value high, value low, unsigned half_size) {
    value raised = build_shift(ops, SHIFT_LEFT, WORD, high, build_constant(ops, 8ULL * half_size));
    return build_alu(ops, ALU_OR, WORD, raised, low);
}

static value to_vector(struct ops *ops, value word) {
    return build(ops, (struct op){.kind = OP_TO_VECTOR, .bits = 128, .inputs = {word}});
}

static value low_word(struct ops *ops, value vector) {
    return build(ops, (struct op){.kind = OP_LOW_WORD, .bits = 64, .inputs = {vector}});
}

static value high_word(struct ops *ops, value vector) {
    return low_word(ops, build_vector(ops, PUNPCKHQDQ, vector, vector));
}

static value is_nonzero(struct ops *ops, value input, unsigned size) {
    return build_compare(ops, NOT_EQUAL, size, input, build_constant(ops, 0));
}

static value trailing_zeros(struct ops *ops, value word) {
    value lowest = build(ops, (struct op){.kind = OP_LOWEST_BIT, .bits = 64, .inputs = {word}});
    value all = build_constant(ops, 64);
    struct condition has_any = condition_of(ops, is_nonzero(ops, word, WORD));
    return build(ops,
                 (struct op){.kind = OP_SELECT, .bits = 7, .condition = has_any, .inputs = {all, lowest}});
}

static value widened(struct ops *ops, value input, unsigned from, unsigned to) {
    return build_zero_extend(ops, build_sign_extend(ops, input, from), to);
}

// clang-format off
static value narrow_unary(struct ops *ops, IROp op, struct halves operand) {
    value x = operand.low;
    switch (op) {
    case Iop_1Uto8: case Iop_1Uto32: case Iop_1Uto64: case Iop_8Uto16: case Iop_8Uto32: case Iop_8Uto64:
    case Iop_16Uto32: case Iop_16Uto64: case Iop_32Uto64: case Iop_128to64: case Iop_V256toV128_0:
    case Iop_ReinterpF64asI64: case Iop_ReinterpI64asF64: case Iop_ReinterpF32asI32: case Iop_ReinterpI32asF32:
        return x;
    case Iop_128HIto64: case Iop_V256toV128_1: return operand.high;
    case Iop_32to1: case Iop_64to1:
        return ops->at[x].bits <= 1 ? x : build_alu(ops, ALU_AND, 4, x, build_constant(ops, 1));
    case Iop_16to8: case Iop_32to8: case Iop_64to8: return build_zero_extend(ops, x, 1);
    case Iop_32to16: case Iop_64to16: return build_zero_extend(ops, x, 2);
    case Iop_64to32: return build_zero_extend(ops, x, 4);
    case Iop_16HIto8: return upper_half(ops, x, 1);
    case Iop_32HIto16: return upper_half(ops, x, 2);
    case Iop_64HIto32: return upper_half(ops, x, 4);
    case Iop_8Sto16: return widened(ops, x, 1, 2);
    case Iop_8Sto32: return widened(ops, x, 1, 4);
    case Iop_8Sto64: return widened(ops, x, 1, 8);
    case Iop_16Sto32: return widened(ops, x, 2, 4);
    case Iop_16Sto64: return widened(ops, x, 2, 8);
    case Iop_32Sto64: return widened(ops, x, 4, 8);
    case Iop_Not1: return build_not(ops, x);
    case SIZES(Not): return build_alu(ops, ALU_XOR, SIZE(Not), x, build_constant(ops, UINT64_MAX));
    case SIZES(CmpNEZ): return is_nonzero(ops, x, SIZE(CmpNEZ));
#if __VALGRIND_MINOR__ < 26
    case Iop_Ctz64:
#endif
    case Iop_CtzNat64: return trailing_zeros(ops, x);
    case Iop_32UtoV128: case Iop_64UtoV128: return to_vector(ops, x);
    case Iop_V128to32: return build_zero_extend(ops, low_word(ops, x), 4);
    case Iop_V128to64: case Iop_V256to64_0: return low_word(ops, x);
    case Iop_V128HIto64: case Iop_V256to64_1: return high_word(ops, x);
    case Iop_V256to64_2: return low_word(ops, operand.high);
    case Iop_V256to64_3: return high_word(ops, operand.high);
    case Iop_GetMSBs8x16: return build(ops, (struct op){.kind = OP_SIGN_BITS, .bits = 16, .inputs = {x}});
    default: return build_refusal(ops);
    }
}

// The SSE2 instruction that treats each lane alone, for a vector of 128 or 256 bits. 0 if there is none.
static uint8_t lanewise_opcode(IROp op) {
    switch (op) {
    case Iop_AndV128: case Iop_AndV256: return 0xdb;
    case Iop_OrV128: case Iop_OrV256: return 0xeb;
    case Iop_XorV128: case Iop_XorV256: return PXOR;
    case Iop_CmpEQ8x16: case Iop_CmpEQ8x32: return 0x74;
    case Iop_CmpEQ32x4: case Iop_CmpEQ32x8: return PCMPEQD;
    case Iop_CmpGT8Sx16: case Iop_CmpGT8Sx32: return 0x64;
    case Iop_Min8Ux16: case Iop_Min8Ux32: return 0xda;
    case Iop_Add8x16: case Iop_Add8x32: return 0xfc;
    case Iop_Add32x4: case Iop_Add32x8: return 0xfe;
    case Iop_Add64x2: case Iop_Add64x4: return 0xd4;
    default: return 0;
    }
}

static value narrow_binary(struct ops *ops, IROp op, value x, value y) {
    switch (op) {
    case SIZES(Add): return build_alu(ops, ALU_ADD, SIZE(Add), x, y);
    case SIZES(Sub): return build_alu(ops, ALU_SUB, SIZE(Sub), x, y);
    case SIZES(And): return build_alu(ops, ALU_AND, SIZE(And), x, y);
    case SIZES(Or): return build_alu(ops, ALU_OR, SIZE(Or), x, y);
    case SIZES(Xor): return build_alu(ops, ALU_XOR, SIZE(Xor), x, y);
    case Iop_And1: return build_alu(ops, ALU_AND, 4, x, y);
    case Iop_Or1: return build_alu(ops, ALU_OR, 4, x, y);
    case SIZES(Mul): return build_multiply(ops, SIZE(Mul), x, y);
    case Iop_MullU32: return build_multiply(ops, WORD, x, y);
    case Iop_MullS32: return build_multiply(ops, WORD, widened(ops, x, 4, 8), widened(ops, y, 4, 8));
    case SIZES(Shl): return build_shift(ops, SHIFT_LEFT, SIZE(Shl), x, y);
    case SIZES(Shr): return build_shift(ops, SHIFT_RIGHT, SIZE(Shr), x, y);
    case SIZES(Sar): return build_shift(ops, SHIFT_ARITHMETIC, SIZE(Sar), x, y);
    case SIZES(CmpEQ): return build_compare(ops, EQUAL, SIZE(CmpEQ), x, y);
    case SIZES(CmpNE): return build_compare(ops, NOT_EQUAL, SIZE(CmpNE), x, y);
    case SIZES(ExpCmpNE): return build_compare(ops, NOT_EQUAL, SIZE(ExpCmpNE), x, y);
    case Iop_CmpLT32U: case Iop_CmpLT64U: return build_compare(ops, 2 * IF_BELOW, op == Iop_CmpLT32U ? 4 : 8, x, y);
    case Iop_CmpLT32S: case Iop_CmpLT64S: return build_compare(ops, 2 * IF_LESS, op == Iop_CmpLT32S ? 4 : 8, x, y);
    case Iop_CmpLE32U: case Iop_CmpLE64U:
        return build_compare(ops, 2 * IF_NOT_ABOVE, op == Iop_CmpLE32U ? 4 : 8, x, y);
    case Iop_CmpLE32S: case Iop_CmpLE64S:
        return build_compare(ops, 2 * IF_NOT_GREATER, op == Iop_CmpLE32S ? 4 : 8, x, y);
    case Iop_8HLto16: return joined(ops, x, y, 1);
    case Iop_16HLto32: return joined(ops, x, y, 2);
    case Iop_32HLto64: return joined(ops, x, y, 4);
    case Iop_64HLtoV128: return build_vector(ops, PUNPCKLQDQ, to_vector(ops, y), to_vector(ops, x));
    case Iop_InterleaveLO8x16: return build_vector(ops, PUNPCKLBW, y, x);
    case Iop_InterleaveLO16x8: return build_vector(ops, PUNPCKLWD, y, x);
    case Iop_InterleaveLO32x4: return build_vector(ops, PUNPCKLDQ, y, x);
    case Iop_InterleaveLO64x2: return build_vector(ops, PUNPCKLQDQ, y, x);
    case Iop_InterleaveHI64x2: return build_vector(ops, PUNPCKHQDQ, y, x);
    default: return build_refusal(ops);
    }
}
// clang-format on

struct halves operators_unary(struct ops *ops, IROp op, struct halves operand) {
    if (op != Iop_NotV128 && op != Iop_NotV256) return (struct halves){.low = narrow_unary(ops, op, operand)};
    value ones = build_vector(ops, PCMPEQD, NO_VALUE, NO_VALUE);
    return operators_binary(ops, Iop_XorV128, operand, (struct halves){ones, ones});
}

struct halves operators_binary(struct ops *ops, IROp op, struct halves left, struct halves right) {
    uint8_t opcode = lanewise_opcode(op);
    if (opcode) {
        value low = build_vector(ops, opcode, left.low, right.low);
        return (struct halves){low, left.high ? build_vector(ops, opcode, left.high, right.high) : NO_VALUE};
    }
    if (op == Iop_64HLto128 || op == Iop_V128HLtoV256) return (struct halves){right.low, left.low};
    if (op != Iop_MullU64 && op != Iop_MullS64)
        return (struct halves){.low = narrow_binary(ops, op, left.low, right.low)};
    value high = build(ops, (struct op){.kind = OP_MULTIPLY_HIGH,
                                        .code = op == Iop_MullU64 ? MULTIPLY_UNSIGNED : MULTIPLY_SIGNED,
                                        .bits = 64,
                                        .inputs = {left.low, right.low}});
    return (struct halves){build_multiply(ops, WORD, left.low, right.low), high};
}
