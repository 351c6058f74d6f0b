// How the registers relate to a function's frame.
#include "memq/symbols/types/data_private.h"
#include "memq/symbols/types/instructions.h"

enum { WORD = 8, MAX_REALIGNING_INSTRUCTIONS = 8 };

static bool saves_registers(Dwarf_Frame *frame) {
    static const int preserved[] = {3, DWARF_RBP, 12, 13, 14, 15};
    for (size_t i = 0; i < COUNT_OF(preserved); i++) {
        Dwarf_Op room[3], *ops;
        size_t count;
        if (dwarf_frame_register(frame, preserved[i], room, &ops, &count) == 0 && count) return true;
    }
    return false;
}

bool frame_rule_at(struct binary *binary, uint64_t address, struct frame_rule *rule) {
    if (!binary->data.cfi) binary->data.cfi = dwarf_getcfi_elf(binary->file.elf);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(binary->data.cfi, address, &frame) != 0 &&
        dwarf_cfi_addrframe(dwarf_getcfi(binary->debug.own.dwarf), address, &frame) != 0)
        return false;
    Dwarf_Op *ops;
    size_t count;
    bool is_simple = dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx;
    if (is_simple) {
        *rule = (struct frame_rule){ops->number, ops->number2, 0, saves_registers(frame)};
        dwarf_frame_info(frame, NULL, &rule->end, NULL);
    }
    free(frame);
    return is_simple;
}

// Pushed arguments lower the stack pointer further, but the offsets of variables ignore them. Clang describes
// the saved registers when the prologue is over; with none to save, the prologue is one instruction.
bool frame_depth(struct binary *binary, uint64_t entry, int64_t *depth) {
    *depth = WORD;
    struct frame_rule rule;
    for (uint64_t at = entry, end = binary_range_at(binary, entry)->end; at < end; at = rule.end) {
        if (!frame_rule_at(binary, at, &rule)) return at > entry;  // Padding follows the function.
        if (rule.end <= at) return false;
        if (rule.number != DWARF_RSP) {
            *depth = 0;
            break;
        }
        if (*depth == WORD || rule.saves_registers) *depth = rule.offset;
        if (!rule.saves_registers) continue;
        // With a frame pointer, the next instruction sets it.
        if (frame_rule_at(binary, rule.end, &rule) && rule.number != DWARF_RSP) *depth = 0;
        break;
    }
    return true;
}

// Its prologue may push a register. It then rounds the stack pointer, and pushes the return address again.
struct data_rounding frame_rounding(const struct binary *binary, uint64_t entry) {
    struct data_rounding rounding = {.lead = WORD};
    struct instruction instruction;
    const ZydisDecodedOperand *operands = instruction.operands;
    for (int i = 0; i < MAX_REALIGNING_INSTRUCTIONS && instruction_decode(binary, entry, &instruction); i++) {
        ZydisMnemonic mnemonic = instruction.decoded.mnemonic;
        entry += instruction.decoded.length;
        if (mnemonic == ZYDIS_MNEMONIC_PUSH && rounding.alignment &&
            operands->type == ZYDIS_OPERAND_TYPE_MEMORY)
            return rounding;
        if (mnemonic == ZYDIS_MNEMONIC_PUSH &&
            (rounding.alignment || operands->reg.value == ZYDIS_REGISTER_RBP))
            break;
        if (mnemonic == ZYDIS_MNEMONIC_PUSH) rounding.lead += WORD;
        if (mnemonic == ZYDIS_MNEMONIC_AND && operands->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operands->reg.value == ZYDIS_REGISTER_RSP && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            rounding.alignment = -operands[1].imm.value.s;
    }
    return (struct data_rounding){0};
}
