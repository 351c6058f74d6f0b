// Sorts VEX's operations by how undefined bits pass through them.
#pragma once

#include "memq/tool/valgrind/ir.h"

#if VALGRIND_AT_LEAST(3, 26)
#define TRAILING_ZEROS Iop_CtzNat64
#define LEADING_ZEROS Iop_ClzNat64
#else
#define TRAILING_ZEROS Iop_Ctz64
#define LEADING_ZEROS Iop_Clz64
#endif

enum rule_class {
    RULE_ALL,   // Any undefined bit makes the whole result undefined. This is right for every operation.
    RULE_NONE,  // The result is always defined.
    RULE_KEEP,  // Each bit of the result comes from that of the operand.
    RULE_MOVE,  // It only moves, copies or drops bits, and does the same to the undefined ones.
    RULE_JOIN,  // The same, of operands that are put side by side, the first on top.
    RULE_XOR,
    RULE_AND,
    RULE_OR,
    RULE_ADD,
    RULE_SUBTRACT,
    RULE_MULTIPLY,  // A bit affects those above it.
    RULE_SHIFT,     // It moves the bits of the first operand, as the second says.
    RULE_PERMUTE,   // The same, lane by lane.
    RULE_EQUAL,     // or unequal
    RULE_UNSIGNED,  // comparisons
    RULE_SIGNED,
    RULE_TRAILING_ZEROS,
    RULE_LEADING_ZEROS,
    RULE_LANES,     // Each lane is as with RULE_ALL.
    RULE_LOW_LANE,  // Only the lowest is, and the others come from the first vector.
    RULE_SATURATE,  // It narrows each lane of two vectors.
};

struct rule {
    uint8_t class;   // enum rule_class
    uint8_t width;   // of a lane, in bits; 0 for a scalar
    uint8_t offset;  // for RULE_MOVE, the operand's byte that becomes the result's first
};

struct rule rule_for(IROp op);
