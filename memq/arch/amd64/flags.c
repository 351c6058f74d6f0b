// Says which flags depend on undefined bits of the operands that VEX keeps for them.
#include "memq/arch/amd64/flags.h"

#include "memq/arch/guest.h"

enum { CARRY = 1 << 0, PARITY = 1 << 2, ADJUST = 1 << 4, ZERO = 1 << 6, SIGN = 1 << 7, OVERFLOW = 1 << 11 };
enum { ALL_FLAGS = CARRY | PARITY | ADJUST | ZERO | SIGN | OVERFLOW };

struct operand {
    uint64_t low, high;  // with its undefined bits all clear, and all set
};

struct thunk {
    enum family family;
    uint64_t mask, sign;
    struct operand left, right;
    uint64_t old_bits;  // those that are undefined of the earlier flags
};

static struct operand operand_of(uint64_t value, uint64_t bits, uint64_t mask) {
    return (struct operand){value & ~bits & mask, (value | bits) & mask};
}

static uint64_t bits_of(struct operand operand) { return operand.low ^ operand.high; }

// Unsigned, this compares as the operand does signed.
static struct operand biased(struct operand operand, uint64_t sign) {
    return operand_of(operand.low ^ sign, bits_of(operand), UINT64_MAX);
}

static bool is_order_undefined(struct operand lesser, struct operand greater) {
    return (lesser.high < greater.low) != (lesser.low < greater.high);
}

static uint64_t flags_of_result(const struct thunk *thunk, struct operand result) {
    uint64_t bits = bits_of(result);
    return (bits && !result.low ? ZERO : 0) | (bits & thunk->sign ? SIGN : 0) | (bits & 0xff ? PARITY : 0);
}

static uint64_t flags_of_sum(const struct thunk *thunk) {
    struct operand left = thunk->left, right = thunk->right;
    uint64_t operands = bits_of(left) | bits_of(right);
    uint64_t least = thunk->family == SUB ? left.low - right.high : left.low + right.low;
    uint64_t most = thunk->family == SUB ? left.high - right.low : left.high + right.high;
    uint64_t flags = flags_of_result(thunk, operand_of(least, operands | (least ^ most), thunk->mask));
    if (!operands) return 0;
    if (thunk->family == ADD) return flags | CARRY | ADJUST | OVERFLOW;
    if ((left.low ^ right.low) & ~operands) flags &= ~ZERO;
    return flags | ADJUST | OVERFLOW | (is_order_undefined(left, right) ? CARRY : 0);
}

static uint64_t flags_of(const struct thunk *thunk) {
    uint64_t left = bits_of(thunk->left), right = bits_of(thunk->right);
    uint64_t result = flags_of_result(thunk, thunk->left);
    switch (thunk->family) {
    case ADD:
    case SUB: return flags_of_sum(thunk);
    case LOGIC: return result;
    case INC:
    case DEC: return result | (left ? ADJUST | OVERFLOW : 0) | (thunk->old_bits & CARRY);
    case SHL:
    case SHR:  // The right operand is the result shifted by one bit less.
        return result | ((left | right) & thunk->sign ? OVERFLOW : 0) |
               (right & (thunk->family == SHL ? thunk->sign : 1) ? CARRY : 0);
    case ROL:
    case ROR: return (left ? CARRY | OVERFLOW : 0) | (thunk->old_bits & ~(CARRY | OVERFLOW));
    case UMUL:
    case SMUL: return left | right ? ALL_FLAGS : 0;
    default: return left | right | thunk->old_bits ? ALL_FLAGS : 0;
    }
}

// The arguments are the operation, two operands and the earlier flags.
static struct thunk thunk_of(const uint64_t *values, const uint64_t *bits) {
    uint64_t operation = values[0] - 1;
    bool has_family = operation < 4 * FAMILIES;
    uint64_t sign = 1ULL << (has_family ? (8 << operation % 4) - 1 : 63), mask = 2 * sign - 1;
    return (struct thunk){.family = has_family ? operation / 4 : FAMILIES,
                          .mask = mask,
                          .sign = sign,
                          .left = operand_of(values[1], bits[1], mask),
                          .right = operand_of(values[2], bits[2], mask),
                          .old_bits = bits[3] & ALL_FLAGS};
}

static uint64_t all_flags(const uint64_t *values, const uint64_t *bits) {
    struct thunk thunk = thunk_of(values, bits);
    if (bits[0]) return ALL_FLAGS;
    return values[0] ? flags_of(&thunk) : bits[1] & ALL_FLAGS;
}

static uint64_t carry(const uint64_t *values, const uint64_t *bits) {
    return all_flags(values, bits) & CARRY;
}

static uint64_t condition(const uint64_t *values, const uint64_t *bits) {
    static const uint64_t needs[] = {
        OVERFLOW, CARRY, ZERO, CARRY | ZERO, SIGN, PARITY, SIGN | OVERFLOW, SIGN | OVERFLOW | ZERO};
    if (bits[1]) return 1;
    unsigned test = values[0] / 2 % 8;
    struct thunk thunk = thunk_of(values + 1, bits + 1);
    struct operand left = biased(thunk.left, thunk.sign), right = biased(thunk.right, thunk.sign);
    if (thunk.family == SUB && test == IF_NOT_ABOVE) return is_order_undefined(thunk.right, thunk.left);
    if (thunk.family == SUB && test == IF_LESS) return is_order_undefined(left, right);
    if (thunk.family == SUB && test == IF_NOT_GREATER) return is_order_undefined(right, left);
    return !!(all_flags(values + 1, bits + 1) & needs[test]);
}

const struct helper_rule arch_helper_rules[] = {{"amd64g_calculate_condition", condition},
                                                {"amd64g_calculate_rflags_c", carry},
                                                {"amd64g_calculate_rflags_all", all_flags},
                                                {0}};
