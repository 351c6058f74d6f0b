#include "memq/analyses/errors/instrument/bits.h"

IRSB *bits_out;

IRType bits_type(IRType type) {
    switch (type) {
    case Ity_F16: return Ity_I16;
    case Ity_F32: return Ity_I32;
    case Ity_F64: return Ity_I64;
    default: return type;
    }
}

// Of a type that is larger than a word.
static IRExpr *repeat(IRExpr *word, IRType type) {
    if (type == Ity_I128) return binary(Iop_64HLto128, word, word);
    IRExpr *half = binary(Iop_64HLtoV128, word, word);
    return type == Ity_V128 ? half : binary(Iop_V128HLtoV256, half, half);
}

IRExpr *bits_constant(IRType type, uint64_t word) {
    switch (type) {
    case Ity_I1: return IRExpr_Const(IRConst_U1(word & 1));
    case Ity_I8: return IRExpr_Const(IRConst_U8(word));
    case Ity_I16: return IRExpr_Const(IRConst_U16(word));
    case Ity_I32: return IRExpr_Const(IRConst_U32(word));
    case Ity_I64: return ir_constant(word);
    default: break;
    }
    if (word || type == Ity_I128) return repeat(ir_constant(word), type);
    return IRExpr_Const(type == Ity_V128 ? IRConst_V128(0) : IRConst_V256(0));
}

IRExpr *bits_of(struct shadowed operand) {
    return operand.bits ? operand.bits : bits_constant(bits_type(type_of(operand.value)), 0);
}

IRExpr *to_word(IRExpr *bits) {
    static const IROp widen[] = {Iop_1Uto64, Iop_8Uto64, Iop_16Uto64, Iop_32Uto64};
    return type_of(bits) == Ity_I64 ? bits : unary(widen[type_of(bits) - Ity_I1], bits);
}

IRExpr *from_word(IRExpr *word, IRType type) {
    static const IROp narrow[] = {Iop_64to1, Iop_64to8, Iop_64to16, Iop_64to32};
    return type == Ity_I64 ? word : unary(narrow[type - Ity_I1], word);
}

// The operations on 8 to 64 bits are numbered in a row.
static IROp sized(IRType type, IROp on_1, IROp on_8, IROp on_128, IROp on_256) {
    return type == Ity_I1     ? on_1
           : type == Ity_V128 ? on_128
           : type == Ity_V256 ? on_256
                              : on_8 + (type - Ity_I8);
}

IRExpr *bits_or(IRExpr *left, IRExpr *right) {
    if (!left || !right) return left ? left : right;
    return binary(sized(type_of(left), Iop_Or1, Iop_Or8, Iop_OrV128, Iop_OrV256), left, right);
}

IRExpr *bits_and(IRExpr *left, IRExpr *right) {
    return binary(sized(type_of(left), Iop_And1, Iop_And8, Iop_AndV128, Iop_AndV256), left, right);
}

IRExpr *bits_xor(IRExpr *left, IRExpr *right) {
    if (type_of(left) == Ity_I1) return binary(Iop_CmpNE64, to_word(left), to_word(right));
    return binary(sized(type_of(left), Iop_INVALID, Iop_Xor8, Iop_XorV128, Iop_XorV256), left, right);
}

IRExpr *bits_not(IRExpr *bits) {
    return unary(sized(type_of(bits), Iop_Not1, Iop_Not8, Iop_NotV128, Iop_NotV256), bits);
}

IRExpr *bits_any(IRExpr *bits) {
    if (type_of(bits) == Ity_I1) return bits;
    if (type_of(bits) == Ity_V256)
        bits = bits_or(unary(Iop_V256toV128_0, bits), unary(Iop_V256toV128_1, bits));
    if (type_of(bits) == Ity_V128) bits = bits_or(unary(Iop_V128to64, bits), unary(Iop_V128HIto64, bits));
    if (type_of(bits) == Ity_I128) bits = bits_or(unary(Iop_128to64, bits), unary(Iop_128HIto64, bits));
    return unary(Iop_CmpNEZ64, to_word(bits));
}

IRExpr *bits_spread(IRExpr *truth, IRType type) {
    if (type == Ity_I1) return truth;
    IRExpr *word = unary(Iop_1Sto64, truth);
    return is_word_or_less(type) ? from_word(word, type) : repeat(word, type);
}

IRExpr *bits_by_lane(IRExpr *bits, unsigned width) {
    static const IROp in_64[] = {Iop_CmpNEZ8x8, Iop_CmpNEZ16x4, Iop_CmpNEZ32x2, Iop_CmpwNEZ64};
    static const IROp in_128[] = {Iop_CmpNEZ8x16, Iop_CmpNEZ16x8, Iop_CmpNEZ32x4, Iop_CmpNEZ64x2};
    static const IROp in_256[] = {Iop_CmpNEZ8x32, Iop_CmpNEZ16x16, Iop_CmpNEZ32x8, Iop_CmpNEZ64x4};
    IRType type = type_of(bits);
    return unary((type == Ity_V256   ? in_256
                  : type == Ity_V128 ? in_128
                                     : in_64)[floor_log2(width / 8)],
                 bits);
}
