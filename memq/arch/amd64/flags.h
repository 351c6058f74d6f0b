// How VEX keeps the flags: as the last operation that set them, with two operands and the earlier flags.
#pragma once

// VEX numbers the operations from 1 in this order, each for operands of 1, 2, 4 and 8 bytes. 0 is a copy.
enum family { ADD, SUB, ADC, SBB, LOGIC, INC, DEC, SHL, SHR, ROL, ROR, UMUL, SMUL, FAMILIES };

// The machine numbers a condition by twice this, plus one for its opposite.
enum { IF_OVERFLOW, IF_BELOW, IF_ZERO, IF_NOT_ABOVE, IF_SIGN, IF_PARITY, IF_LESS, IF_NOT_GREATER };

static inline enum family family_of(unsigned long operation) {
    return operation - 1 < 4UL * FAMILIES ? (operation - 1) / 4 : FAMILIES;
}

static inline unsigned operand_size_of(unsigned long operation) { return 1U << (operation - 1) % 4; }
