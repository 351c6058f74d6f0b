#include "memq/analyses/errors/instrument/rules.h"

#include "memq/analyses/errors/instrument/rule_table.h"

enum { MAX_OPERANDS = 6 };

// Where a helper's rule finds its arguments.
static uint64_t helper_values[MAX_OPERANDS], helper_bits[MAX_OPERANDS];

static IRExpr *first_origin(const struct shadowed *operands, int count) {
    IRExpr *origin = NULL;
    for (const struct shadowed *operand = operands + count; operand-- > operands;)
        if (operand->bits)
            origin = origin ? choose(bits_any(operand->bits), operand->origin, origin) : operand->origin;
    return origin;
}

struct shadowed rules_any_of(const struct shadowed *operands, int count) {
    struct shadowed any = {.origin = first_origin(operands, count)};
    for (int i = 0; i < count; i++)
        if (operands[i].bits) any.bits = bits_or(any.bits, bits_any(operands[i].bits));
    return any;
}

// With its undefined bits chosen to make it as small, or as large, as it can be. `signs` may be NULL.
static IRExpr *extreme(struct shadowed operand, IRExpr *signs, bool is_greatest) {
    if (!operand.bits) return operand.value;
    IRExpr *value =
        is_greatest ? bits_or(operand.value, operand.bits) : bits_and(operand.value, bits_not(operand.bits));
    return signs ? bits_xor(value, bits_and(operand.bits, signs)) : value;
}

// The bits in which the result differs between its two extremes.
static IRExpr *vary(IROp op, struct shadowed left, struct shadowed right, IRExpr *signs, bool right_lowers) {
    return bits_xor(binary(op, extreme(left, signs, false), extreme(right, signs, right_lowers)),
                    binary(op, extreme(left, signs, true), extreme(right, signs, !right_lowers)));
}

static IRExpr *signs_of(IRType type, unsigned width) {
    if (!width) width = 8 * sizeofIRType(type);
    return bits_constant(type, UINT64_MAX / (UINT64_MAX >> (64 - width)) << (width - 1));
}

// A defined 0 decides an AND, and a defined 1 an OR.
static IRExpr *unless_decided(struct shadowed left, struct shadowed right, bool is_or) {
    IRExpr *bits = bits_or(left.bits, right.bits);
    if (right.bits) bits = bits_and(bits, bits_or(is_or ? bits_not(left.value) : left.value, left.bits));
    if (left.bits) bits = bits_and(bits, bits_or(is_or ? bits_not(right.value) : right.value, right.bits));
    return bits;
}

// A difference in a defined bit decides it.
static IRExpr *of_equality(struct shadowed left, struct shadowed right, unsigned width) {
    IRExpr *bits = bits_or(left.bits, right.bits);
    IRExpr *differences = bits_and(bits_xor(left.value, right.value), bits_not(bits));
    if (width) return bits_and(bits_by_lane(bits, width), bits_not(bits_by_lane(differences, width)));
    return bits_and(bits_any(bits), bits_not(bits_any(differences)));
}

static IRExpr *of_product(IRExpr *bits, IRType type) {
    IRExpr *upwards = unary(Iop_Left64, to_word(bits));
    return type == Ity_I128 ? binary(Iop_64HLto128, unary(Iop_CmpwNEZ64, upwards), upwards)
                            : from_word(upwards, type);
}

// The count ends at the first defined 1, and is defined if no undefined bit comes before that.
static IRExpr *of_zeros(struct shadowed operand, bool is_leading) {
    IRExpr *ones = extreme(operand, NULL, false);
    IRExpr *is_undefined = is_leading ? binary(Iop_CmpLT64U, ones, operand.bits)
                                      : bits_any(bits_and(operand.bits, bits_xor(ones, plus(ones, -1))));
    return bits_spread(is_undefined, Ity_I64);
}

static IRExpr *of_moves(IROp op, const struct shadowed *operands, int count) {
    if (count == 1) return unary(op, operands[0].bits);
    if (count == 2) return binary(op, bits_of(operands[0]), bits_of(operands[1]));
    return emit(IRExpr_Qop(op, bits_of(operands[0]), bits_of(operands[1]), bits_of(operands[2]),
                           bits_of(operands[3])));
}

// The second operand says where the bits go.
static IRExpr *of_steered(IROp op, struct shadowed data, struct shadowed steering, unsigned lane_width) {
    IRExpr *moved = data.bits ? binary(op, data.bits, steering.value) : NULL;
    if (!steering.bits) return moved;
    return bits_or(moved, lane_width ? bits_by_lane(steering.bits, lane_width)
                                     : bits_spread(bits_any(steering.bits), type_of(data.value)));
}

// An operand of another type is the rounding mode, which is always defined.
static IRExpr *of_lanes(struct rule rule, const struct shadowed *operands, int count, IRType type) {
    IRExpr *bits = NULL;
    const struct shadowed *first = NULL;
    for (const struct shadowed *operand = operands + count; operand-- > operands;)
        if (type_of(operand->value) == type) bits = bits_or(bits, (first = operand)->bits);
    if (!bits) return bits_constant(type, 0);
    IRExpr *lanes = bits_by_lane(bits, rule.width);
    if (rule.class == RULE_LANES) return lanes;
    return rule.width == 32 ? binary(Iop_SetV128lo32, bits_of(*first), unary(Iop_V128to32, lanes))
                            : binary(Iop_SetV128lo64, bits_of(*first), unary(Iop_V128to64, lanes));
}

// A lane of all ones is -1, which a signed narrowing keeps.
static IRExpr *of_narrowing(struct shadowed high, struct shadowed low, unsigned width, IRType type) {
    IROp op = type == Ity_I64 ? (width == 16 ? Iop_QNarrowBin16Sto8Sx8 : Iop_QNarrowBin32Sto16Sx4)
                              : (width == 16 ? Iop_QNarrowBin16Sto8Sx16 : Iop_QNarrowBin32Sto16Sx8);
    return binary(op, bits_by_lane(bits_of(high), width), bits_by_lane(bits_of(low), width));
}

static IRExpr *bits_of_result(IROp op, struct rule rule, const struct shadowed *operands, int count,
                              IRType type) {
    struct shadowed left = operands[0], right = operands[count - 1];
    switch (rule.class) {
    case RULE_KEEP: return left.bits;
    case RULE_MOVE:
    case RULE_JOIN: return of_moves(op, operands, count);
    case RULE_XOR: return bits_or(left.bits, right.bits);
    case RULE_AND:
    case RULE_OR: return unless_decided(left, right, rule.class == RULE_OR);
    case RULE_ADD:
    case RULE_SUBTRACT:
        return bits_or(bits_or(left.bits, right.bits),
                       vary(op, left, right, NULL, rule.class == RULE_SUBTRACT));
    case RULE_MULTIPLY: return of_product(bits_or(left.bits, right.bits), type);
    case RULE_SHIFT: return of_steered(op, left, right, 0);
    case RULE_PERMUTE: return of_steered(op, left, right, rule.width);
    case RULE_EQUAL: return of_equality(left, right, rule.width);
    case RULE_UNSIGNED: return vary(op, left, right, NULL, true);
    case RULE_SIGNED: return vary(op, left, right, signs_of(type_of(left.value), rule.width), true);
    case RULE_TRAILING_ZEROS:
    case RULE_LEADING_ZEROS: return of_zeros(left, rule.class == RULE_LEADING_ZEROS);
    case RULE_LANES:
    case RULE_LOW_LANE: return of_lanes(rule, operands, count, type);
    case RULE_SATURATE: return of_narrowing(left, right, rule.width, type);
    default: return bits_spread(rules_any_of(operands, count).bits, type);
    }
}

// How far the origin of the result's first byte lies from that of an operand's.
static IRExpr *origin_distance(IROp op, struct rule rule, const struct shadowed *operands, int count,
                               int index) {
    struct shadowed operand = operands[index];
    const IRExpr *last = operands[count - 1].value;
    if (rule.class == RULE_JOIN)
        return ir_constant(-(int64_t)sizeofIRType(type_of(operand.value)) * (count - 1 - index));
    if (rule.class == RULE_SHIFT && !rule.width && last->tag == Iex_Const)
        return ir_constant(last->Iex.Const.con->Ico.U8 / 8 * (op <= Iop_Shl64 ? -1LL : 1));
    if (rule.class >= RULE_EQUAL && rule.class <= RULE_SIGNED && !rule.width)
        return binary(Iop_Shr64, unary(TRAILING_ZEROS, to_word(operand.bits)), small_constant(3));
    return rule.offset ? ir_constant(rule.offset) : NULL;
}

void rules_apply(IROp op, const struct shadowed *operands, int count, struct shadowed *result) {
    struct rule rule = rule_for(op);
    struct shadowed aligned[MAX_OPERANDS];
    bool may_be_undefined = false;
    for (int i = 0; i < count; i++) {
        aligned[i] = operands[i];
        if (!operands[i].bits) continue;
        may_be_undefined = true;
        IRExpr *distance = origin_distance(op, rule, operands, count, i);
        if (distance) aligned[i].origin = binary(Iop_Add64, operands[i].origin, distance);
    }
    if (!may_be_undefined || rule.class == RULE_NONE) return;
    result->bits = bits_of_result(op, rule, operands, count, bits_type(type_of(result->value)));
    result->origin = first_origin(aligned, count);
}

static IRExpr *origin_of(struct shadowed operand) { return operand.bits ? operand.origin : ir_constant(0); }

// Under an undefined condition, a bit of an integer is defined if both choices agree on it.
void rules_apply_choice(struct shadowed condition, struct shadowed yes, struct shadowed no,
                        struct shadowed *result) {
    IRType type = type_of(yes.value);
    if (yes.bits || no.bits) {
        result->bits = choose(condition.value, bits_of(yes), bits_of(no));
        result->origin = choose(condition.value, origin_of(yes), origin_of(no));
    }
    if (!condition.bits) return;
    IRExpr *in_doubt = bits_spread(condition.bits, bits_type(type));
    if (is_word_or_less(type))
        in_doubt = bits_and(in_doubt, bits_or(bits_xor(yes.value, no.value), bits_or(yes.bits, no.bits)));
    result->origin =
        result->bits ? choose(condition.bits, condition.origin, result->origin) : condition.origin;
    result->bits = bits_or(result->bits, in_doubt);
}

void rules_apply_helper(const IRCallee *helper, const struct shadowed *operands, int count,
                        struct shadowed *result) {
    struct shadowed any = rules_any_of(operands, count);
    if (!any.bits) return;
    result->origin = any.origin;
    const struct helper_rule *rule = arch_helper_rules;
    while (rule->name && !VG_STREQ(rule->name, helper->name)) rule++;
    if (!rule->name) {
        result->bits = bits_spread(any.bits, bits_type(type_of(result->value)));
        return;
    }
    for (int i = 0; i < count; i++) {
        ir_store(bits_out, &helper_values[i], operands[i].value);
        ir_store(bits_out, &helper_bits[i], bits_of(operands[i]));
    }
    IRDirty *call = ir_call(bits_out, any.bits, rule->name, rule->undefined_bits,
                            mkIRExprVec_2(ir_pointer(helper_values), ir_pointer(helper_bits)));
    result->bits = choose(any.bits, ir_result(bits_out, call), ir_constant(0));
}
