#include "memq/arch/amd64/codegen/dead_flags.h"

enum { MOST_INSTRUCTIONS = 24, LONGEST_INSTRUCTION = 15, ESCAPED = 0x0f00 };
enum { ADD_WITH_CARRY = 2, SUBTRACT_WITH_BORROW = 3 };

// What one instruction does with the flags. Any that is not known here may read them.
struct step {
    enum { MAY_READ, SETS_ALL, IGNORES } effect;  // The last may set some.
    const uint8_t *next;                          // if it ignores them
};

static struct step ignores(const uint8_t *next) { return (struct step){IGNORES, next}; }
static struct step sets_all_if(bool holds) { return (struct step){holds ? SETS_ALL : MAY_READ, 0}; }

static bool ignores_carry(unsigned alu) { return alu != ADD_WITH_CARRY && alu != SUBTRACT_WITH_BORROW; }

static const uint8_t *after_operand(const uint8_t *modrm) {
    unsigned mode = *modrm >> 6, has_sib = mode != 3 && (*modrm & 7) == 4, base = modrm[has_sib] & 7;
    return modrm + 1 + has_sib + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static const uint8_t *after_jump(const uint8_t *distance) {
    int32_t bytes;
    __builtin_memcpy(&bytes, distance, sizeof bytes);
    return distance + sizeof bytes + bytes;
}

// clang-format off
static struct step step_at(const uint8_t *byte) {
    bool is_short = *byte == 0x66;
    byte += is_short || *byte == 0xf2 || *byte == 0xf3 || *byte == 0x64;
    bool is_wide = (*byte & 0xf8) == 0x48;
    byte += (*byte & 0xf0) == 0x40;
    unsigned opcode = *byte++, immediate_size = is_short && !is_wide ? 2 : 4;
    if (opcode == 0x0f) opcode = ESCAPED | *byte++;
    unsigned extension = *byte >> 3 & 7;
    switch (opcode) {
    case 0x00 ... 0x3f: return sets_all_if(opcode % 8 < 6 && ignores_carry(opcode / 8));
    case 0x80: case 0x81: case 0x83: return sets_all_if(ignores_carry(extension));
    case 0x84: case 0x85: case 0xa8: case 0xa9: return sets_all_if(true);  // test
    case 0xf6: case 0xf7: return sets_all_if(extension == 0 || extension == 3);  // test, neg
    case 0x69: case 0x6b: case ESCAPED | 0xaf: return sets_all_if(true);  // imul
    case 0xc1: return sets_all_if(extension >= 4 && *after_operand(byte) % 32);  // shifts, but no rotations
    case 0xd1: return sets_all_if(extension >= 4);
    case 0xff: return extension > 1 ? sets_all_if(false) : ignores(after_operand(byte));  // inc, dec
    case 0x50 ... 0x5f: case 0x90: case 0x98: case 0x99: return ignores(byte);  // push, pop, nop, cltq, cltd
    case 0xb8 ... 0xbf: return ignores(byte + (is_wide ? 8 : immediate_size));  // The next three are moves.
    case 0xc6: return extension ? sets_all_if(false) : ignores(after_operand(byte) + 1);
    case 0xc7: return extension ? sets_all_if(false) : ignores(after_operand(byte) + immediate_size);
    case 0x63: case 0x88 ... 0x8b: case 0x8d:
    case ESCAPED | 0xb6: case ESCAPED | 0xb7: case ESCAPED | 0xbe: case ESCAPED | 0xbf:  // movz, movs
    case ESCAPED | 0x1e: case ESCAPED | 0x1f:                                            // endbr64, nop
    case ESCAPED | 0x10: case ESCAPED | 0x11: case ESCAPED | 0x28: case ESCAPED | 0x29:  // moves of vectors
    case ESCAPED | 0x6f: case ESCAPED | 0x7f: case ESCAPED | 0xef:                       // movdqa, pxor
        return ignores(after_operand(byte));
    case 0xe8: case 0xe9: return is_short ? sets_all_if(false) : ignores(after_jump(byte));  // call, jmp
    case 0xeb: return ignores(byte + 1 + (int8_t)*byte);
    default: return sets_all_if(false);
    }
}
// clang-format on

bool flags_are_dead_at(uint64_t address, struct stable_code stable) {
    struct step step = ignores((const uint8_t *)address);
    for (int i = 0; i < MOST_INSTRUCTIONS && step.effect == IGNORES; i++) {
        address = (uint64_t)step.next;
        if (address < stable.start || address >= stable.end || stable.end - address < LONGEST_INSTRUCTION)
            return false;
        step = step_at(step.next);
    }
    return step.effect == SETS_ALL;
}
