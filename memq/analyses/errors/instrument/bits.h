// Writes IR that computes with undefined bits. A value's are an integer or vector of its size, with a 1 for
// each bit that is undefined. Each function takes and returns atoms, and adds its statements to `bits_out`.
#pragma once

#include "memq/tool/valgrind/ir.h"

extern IRSB *bits_out;

// A value of the program's, with its shadows.
struct shadowed {
    IRExpr *value;
    IRExpr *bits;    // NULL if it is sure to be defined
    IRExpr *origin;  // likewise
};

static inline IRType type_of(const IRExpr *atom) { return typeOfIRExpr(bits_out->tyenv, atom); }
static inline IRExpr *emit(IRExpr *expression) { return ir_assign(bits_out, expression); }
static inline IRExpr *unary(IROp op, IRExpr *operand) { return ir_unary(bits_out, op, operand); }
static inline IRExpr *binary(IROp op, IRExpr *left, IRExpr *right) {
    return ir_binary(bits_out, op, left, right);
}
static inline IRExpr *choose(IRExpr *condition, IRExpr *yes, IRExpr *no) {
    return emit(IRExpr_ITE(condition, yes, no));
}
static inline IRExpr *small_constant(unsigned value) { return IRExpr_Const(IRConst_U8(value)); }
static inline IRExpr *plus(IRExpr *word, int64_t distance) {
    return distance ? binary(Iop_Add64, word, ir_constant(distance)) : word;
}

static inline bool is_word_or_less(IRType type) { return type >= Ity_I1 && type <= Ity_I64; }

IRType bits_type(IRType type);

// Of that type, with `word` in each 64 bits.
IRExpr *bits_constant(IRType type, uint64_t word);

// Its undefined bits, also where it has none.
IRExpr *bits_of(struct shadowed operand);

// Between a word and an integer that is no larger.
IRExpr *to_word(IRExpr *bits);
IRExpr *from_word(IRExpr *word, IRType type);

// For any integer of up to 64 bits, and for vectors. The first takes NULL for all zeros.
IRExpr *bits_or(IRExpr *left, IRExpr *right);
IRExpr *bits_and(IRExpr *left, IRExpr *right);
IRExpr *bits_xor(IRExpr *left, IRExpr *right);
IRExpr *bits_not(IRExpr *bits);

// Whether any bit is set; and that truth in each bit of a type.
IRExpr *bits_any(IRExpr *bits);
IRExpr *bits_spread(IRExpr *truth, IRType type);

// Each lane of `width` bits is all ones if any of its bits is set.
IRExpr *bits_by_lane(IRExpr *bits, unsigned width);
