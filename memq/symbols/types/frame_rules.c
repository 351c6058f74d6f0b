// How the registers relate to a function's frame.
#include "memq/arch/instruction.h"
#include "memq/symbols/types/data_private.h"

static bool saves_registers(Dwarf_Frame *frame) {
    for (unsigned number = 0; number < linkage.general_registers; number++) {
        if (calling_convention.caller_saved & REG_BIT(number) || number == linkage.stack_pointer) continue;
        Dwarf_Op buffer[3], *ops;
        size_t count;
        if (dwarf_frame_register(frame, number, buffer, &ops, &count) == 0 && count) return true;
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
    *depth = -calling_convention.entry_stack_offset;
    struct frame_rule rule;
    for (uint64_t at = entry, end = binary_range_at(binary, entry)->end; at < end; at = rule.end) {
        if (!frame_rule_at(binary, at, &rule)) return at > entry;  // Padding follows the function.
        if (rule.end <= at) return false;
        if (rule.number != linkage.stack_pointer) {
            *depth = 0;
            break;
        }
        if (*depth == -calling_convention.entry_stack_offset || rule.saves_registers) *depth = rule.offset;
        if (!rule.saves_registers) continue;
        // With a frame pointer, the next instruction sets it.
        if (frame_rule_at(binary, rule.end, &rule) && rule.number != linkage.stack_pointer) *depth = 0;
        break;
    }
    return true;
}

struct data_rounding frame_rounding(const struct binary *binary, uint64_t entry) {
    uint8_t code[MAX_REALIGNING_BYTES];
    size_t size = binary_read(binary, entry, code, sizeof code);
    struct data_rounding rounding;
    bool realigns = prologue_realigns_stack(code, size, &rounding.lead, &rounding.alignment);
    return realigns ? rounding : (struct data_rounding){0};
}
