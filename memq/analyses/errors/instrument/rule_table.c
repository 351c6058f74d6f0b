#include "memq/analyses/errors/instrument/rule_table.h"

// clang-format off
#define SCALARS(name) Iop_##name##8, Iop_##name##16, Iop_##name##32, Iop_##name##64
#define OF_8(name, kind) Iop_##name##8##kind##x8, Iop_##name##8##kind##x16, Iop_##name##8##kind##x32
#define OF_16(name, kind) Iop_##name##16##kind##x4, Iop_##name##16##kind##x8, Iop_##name##16##kind##x16
#define OF_32(name, kind) Iop_##name##32##kind##x2, Iop_##name##32##kind##x4, Iop_##name##32##kind##x8
#define OF_64(name, kind) Iop_##name##64##kind##x2, Iop_##name##64##kind##x4
#define SMALL_LANES(OF) OF(QAdd, S), OF(QAdd, U), OF(QSub, S), OF(QSub, U), OF(Avg, U), \
    OF(Min, S), OF(Min, U), OF(Max, S), OF(Max, U)
#define FLOATS(lanes) Iop_Add##lanes, Iop_Sub##lanes, Iop_Mul##lanes, Iop_Div##lanes, Iop_Min##lanes, \
    Iop_Max##lanes, Iop_Sqrt##lanes
#define FLOAT_TESTS(lanes) Iop_CmpEQ##lanes, Iop_CmpLT##lanes, Iop_CmpLE##lanes, Iop_CmpUN##lanes
#define ESTIMATES(lanes) Iop_RecipEst##lanes, Iop_RSqrtEst##lanes
#define INTERLEAVES(lanes) Iop_InterleaveLO##lanes, Iop_InterleaveHI##lanes
#define GROUP(class, width, offset, ...) {{class, width, offset}, (const IROp[]){__VA_ARGS__, Iop_INVALID}}

static const struct group {
    struct rule rule;
    const IROp *ops;
} groups[] = {
    // VEX compares with these to learn whether an atomic instruction must be tried again.
    GROUP(RULE_NONE, 0, 0, SCALARS(CasCmpEQ), SCALARS(CasCmpNE)),
    GROUP(RULE_KEEP, 0, 0, SCALARS(Not), Iop_Not1, Iop_NotV128, Iop_NotV256, Iop_NegF32, Iop_NegF64, Iop_AbsF32,
          Iop_AbsF64, Iop_ReinterpF64asI64, Iop_ReinterpI64asF64, Iop_ReinterpF32asI32, Iop_ReinterpI32asF32),
    GROUP(RULE_MOVE, 0, 0, Iop_1Uto8, Iop_1Uto32, Iop_1Uto64, Iop_1Sto8, Iop_1Sto16, Iop_1Sto32, Iop_1Sto64,
          Iop_8Uto16, Iop_8Uto32, Iop_8Uto64, Iop_16Uto32, Iop_16Uto64, Iop_32Uto64,
          Iop_8Sto16, Iop_8Sto32, Iop_8Sto64, Iop_16Sto32, Iop_16Sto64, Iop_32Sto64,
          Iop_32to1, Iop_64to1, Iop_16to8, Iop_32to8, Iop_64to8, Iop_32to16, Iop_64to16, Iop_64to32, Iop_128to64,
          Iop_32UtoV128, Iop_64UtoV128, Iop_V128to32, Iop_V128to64, Iop_V256to64_0, Iop_V256toV128_0,
          Iop_SetV128lo32, Iop_SetV128lo64, Iop_ZeroHI64ofV128, Iop_GetMSBs8x8, Iop_GetMSBs8x16,
          INTERLEAVES(8x8), INTERLEAVES(16x4), INTERLEAVES(32x2), Iop_CatOddLanes16x4, Iop_CatEvenLanes16x4,
          INTERLEAVES(8x16), INTERLEAVES(16x8), INTERLEAVES(32x4), INTERLEAVES(64x2)),
    GROUP(RULE_MOVE, 0, 1, Iop_16HIto8),
    GROUP(RULE_MOVE, 0, 2, Iop_32HIto16),
    GROUP(RULE_MOVE, 0, 4, Iop_64HIto32),
    GROUP(RULE_MOVE, 0, 8, Iop_128HIto64, Iop_V128HIto64, Iop_V256to64_1),
    GROUP(RULE_MOVE, 0, 16, Iop_V256to64_2, Iop_V256toV128_1),
    GROUP(RULE_MOVE, 0, 24, Iop_V256to64_3),
    GROUP(RULE_JOIN, 0, 0, Iop_8HLto16, Iop_16HLto32, Iop_32HLto64, Iop_64HLto128, Iop_64HLtoV128,
          Iop_V128HLtoV256, Iop_64x4toV256),
    GROUP(RULE_XOR, 0, 0, SCALARS(Xor), Iop_XorV128, Iop_XorV256),
    GROUP(RULE_AND, 0, 0, SCALARS(And), Iop_And1, Iop_AndV128, Iop_AndV256),
    GROUP(RULE_OR, 0, 0, SCALARS(Or), Iop_Or1, Iop_OrV128, Iop_OrV256),
    GROUP(RULE_ADD, 0, 0, SCALARS(Add), OF_8(Add, ), OF_16(Add, ), OF_32(Add, ), OF_64(Add, )),
    GROUP(RULE_SUBTRACT, 0, 0, SCALARS(Sub), OF_8(Sub, ), OF_16(Sub, ), OF_32(Sub, ), OF_64(Sub, )),
    GROUP(RULE_MULTIPLY, 0, 0, SCALARS(Mul), SCALARS(MullS), SCALARS(MullU)),
    GROUP(RULE_SHIFT, 0, 0, SCALARS(Shl), SCALARS(Shr), SCALARS(Sar)),
    GROUP(RULE_SHIFT, 8, 0, Iop_SarN8x8, Iop_SarN8x16),
    GROUP(RULE_SHIFT, 16, 0, OF_16(ShlN, ), OF_16(ShrN, ), OF_16(SarN, )),
    GROUP(RULE_SHIFT, 32, 0, OF_32(ShlN, ), OF_32(ShrN, ), OF_32(SarN, )),
    GROUP(RULE_SHIFT, 64, 0, OF_64(ShlN, ), OF_64(ShrN, ), Iop_SarN64x2),
    GROUP(RULE_PERMUTE, 8, 0, Iop_Perm8x8, Iop_Perm8x16, Iop_PermOrZero8x8, Iop_PermOrZero8x16),
    GROUP(RULE_PERMUTE, 32, 0, Iop_Perm32x4, Iop_Perm32x8),
    GROUP(RULE_EQUAL, 0, 0, SCALARS(CmpEQ), SCALARS(CmpNE), SCALARS(ExpCmpNE)),
    GROUP(RULE_EQUAL, 8, 0, OF_8(CmpEQ, )),
    GROUP(RULE_EQUAL, 16, 0, OF_16(CmpEQ, )),
    GROUP(RULE_EQUAL, 32, 0, OF_32(CmpEQ, )),
    GROUP(RULE_EQUAL, 64, 0, OF_64(CmpEQ, )),
    GROUP(RULE_UNSIGNED, 0, 0, Iop_CmpLT32U, Iop_CmpLT64U, Iop_CmpLE32U, Iop_CmpLE64U),
    GROUP(RULE_SIGNED, 0, 0, Iop_CmpLT32S, Iop_CmpLT64S, Iop_CmpLE32S, Iop_CmpLE64S),
    GROUP(RULE_SIGNED, 8, 0, OF_8(CmpGT, S)),
    GROUP(RULE_SIGNED, 16, 0, OF_16(CmpGT, S)),
    GROUP(RULE_SIGNED, 32, 0, OF_32(CmpGT, S)),
    GROUP(RULE_SIGNED, 64, 0, OF_64(CmpGT, S)),
    GROUP(RULE_TRAILING_ZEROS, 0, 0, TRAILING_ZEROS),
    GROUP(RULE_LEADING_ZEROS, 0, 0, LEADING_ZEROS),
    GROUP(RULE_LANES, 8, 0, SMALL_LANES(OF_8)),
    GROUP(RULE_LANES, 16, 0, SMALL_LANES(OF_16), OF_16(Mul, ), OF_16(MulHi, S), OF_16(MulHi, U),
          Iop_PwExtUSMulQAdd8x16),
    GROUP(RULE_LANES, 32, 0, OF_32(Mul, ), OF_32(Min, S), OF_32(Min, U), OF_32(Max, S), OF_32(Max, U),
          FLOATS(32Fx4), FLOATS(32Fx8), FLOAT_TESTS(32Fx4), ESTIMATES(32Fx4), ESTIMATES(32Fx8),
          Iop_I32StoF32x4, Iop_I32StoF32x8, Iop_F32toI32Sx4, Iop_F32toI32Sx8),
    GROUP(RULE_LANES, 64, 0, FLOATS(64Fx2), FLOATS(64Fx4), FLOAT_TESTS(64Fx2)),
    GROUP(RULE_LOW_LANE, 32, 0, FLOATS(32F0x4), FLOAT_TESTS(32F0x4), ESTIMATES(32F0x4)),
    GROUP(RULE_LOW_LANE, 64, 0, FLOATS(64F0x2), FLOAT_TESTS(64F0x2)),
    GROUP(RULE_SATURATE, 16, 0, Iop_QNarrowBin16Sto8Sx8, Iop_QNarrowBin16Sto8Ux8, Iop_QNarrowBin16Sto8Sx16,
          Iop_QNarrowBin16Sto8Ux16),
    GROUP(RULE_SATURATE, 32, 0, Iop_QNarrowBin32Sto16Sx4, Iop_QNarrowBin32Sto16Sx8, Iop_QNarrowBin32Sto16Ux8),
};
// clang-format on

struct rule rule_for(IROp op) {
    static struct rule rules[Iop_LAST - Iop_INVALID];
    if (rules[Iop_Not1 - Iop_INVALID].class == RULE_ALL)
        for (const struct group *group = groups; group < groups + sizeof groups / sizeof *groups; group++)
            for (const IROp *listed = group->ops; *listed != Iop_INVALID; listed++)
                rules[*listed - Iop_INVALID] = group->rule;
    return rules[op - Iop_INVALID];
}
