#include <asm/unistd.h>

#include "memq/arch/guest.h"

int guest_argument_offset(unsigned index) {
    static const int offsets[] = {GUEST_OFFSET(RDI), GUEST_OFFSET(RSI), GUEST_OFFSET(RDX),
                                  GUEST_OFFSET(RCX), GUEST_OFFSET(R8),  GUEST_OFFSET(R9)};
    return offsets[index];
}

// A vector register is two parts, since SSE leaves the upper half as it is.
static const struct bank {
    int offset, part_size, part_count;
} banks[] = {
    {GUEST_REGISTERS, 8, 16},
    {GUEST_OFFSET(CC_OP), 8, 4},
    {GUEST_OFFSET(YMM0), 16, 2 * 17},
    {GUEST_OFFSET(FPREG), 64, 1},
    {0},
};

int guest_data_part_at(int offset) {
    int number = 0;
    for (const struct bank *bank = banks; bank->part_count; number += bank++->part_count)
        if (offset >= bank->offset && offset < bank->offset + bank->part_count * bank->part_size)
            return number + (offset - bank->offset) / bank->part_size;
    return -1;
}

struct guest_part guest_data_part(int number) {
    const struct bank *bank = banks;
    while (bank->part_count && number >= bank->part_count) number -= bank++->part_count;
    return (struct guest_part){bank->offset + number * bank->part_size, bank->part_size};
}

bool arch_syscall_is_quick(unsigned number) {
    return number == __NR_dup2 || number == __NR_getpgrp || number == __NR_access || number == __NR_stat ||
           number == __NR_readlink || number == __NR_unlink;
}

bool arch_syscall_is_vfork(unsigned number) { return number == __NR_vfork; }

struct instruction {
    const uint8_t *opcode;
    enum { MAP_ONE_BYTE, MAP_0F, MAP_0F38 } map;
    bool has_66, has_f2;  // as prefixes, or within a VEX prefix
    bool is_64_bit, is_256_bit;
};

static bool is_prefix(uint8_t byte) {
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte & 0xfe) == 0xf2;
}

static struct instruction decode(const uint8_t *code) {
    struct instruction instruction = {0};
    for (; is_prefix(*code); code++) instruction.has_66 |= *code == 0x66;
    if ((*code & 0xf0) == 0x40) instruction.is_64_bit = *code++ & 8;  // REX
    if (*code == 0xc4 || *code == 0xc5) {
        instruction.map = *code == 0xc4 ? code[1] & 0x1f : MAP_0F;
        code += *code == 0xc4 ? 3 : 2;
        instruction.is_256_bit = code[-1] & 4;
        instruction.has_66 = (code[-1] & 3) == 1;
        instruction.has_f2 = (code[-1] & 3) == 3;
    } else if (*code == 0x0f) {
        instruction.map = MAP_0F;
        code++;
    }
    instruction.opcode = code;
    return instruction;
}

// VEX runs those between registers through a scratch word below the stack.
static struct quirk quirk_of_bit_test(const struct instruction *instruction) {
    if (instruction->opcode[1] >= 0xc0) return (struct quirk){.kind = QUIRK_INVENTED};
    return (struct quirk){QUIRK_BYTE_OF_WORD, instruction->is_64_bit ? 8 : instruction->has_66 ? 2 : 4};
}

static struct quirk quirk_in_map_0f(const struct instruction *instruction) {
    switch (*instruction->opcode) {
    case 0xa3:  // bt, bts, btr and btc
    case 0xab:
    case 0xb3:
    case 0xbb: return quirk_of_bit_test(instruction);
    case 0x12:  // vmovddup
        return (struct quirk){.size = instruction->has_f2 && instruction->is_256_bit ? 32 : 0};
    case 0x60 ... 0x62:  // MMX's punpckl
        return (struct quirk){.size = instruction->has_66 ? 0 : 4};
    case 0xd1 ... 0xd3:  // shifts of a vector
    case 0xe1 ... 0xe2:
    case 0xf1 ... 0xf3: return (struct quirk){.size = instruction->has_66 ? 16 : 0};
    case 0xf7: return (struct quirk){.kind = QUIRK_WRITE_ONLY};  // maskmovq and maskmovdqu
    default: return (struct quirk){0};
    }
}

struct quirk arch_quirk_at(uint64_t address) {
    struct instruction instruction = decode((const uint8_t *)address);
    uint8_t opcode = *instruction.opcode;
    if (instruction.map == MAP_0F) return quirk_in_map_0f(&instruction);
    if (instruction.map == MAP_0F38 && (opcode & 0xfc) == 0x90) return (struct quirk){.kind = QUIRK_GATHER};
    bool is_cmps = instruction.map == MAP_ONE_BYTE && (opcode & 0xfe) == 0xa6;
    return (struct quirk){.kind = is_cmps ? QUIRK_TWO_READS : QUIRK_NONE};
}
