// How the registers relate to a function's frame, from .eh_frame.
#include "memq/symbols/binary_private.h"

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
    if (dwarf_cfi_addrframe(binary->data.cfi, address, &frame) != 0) return false;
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
    enum { RETURN_ADDRESS = 8 };
    *depth = RETURN_ADDRESS;
    struct frame_rule rule;
    for (uint64_t at = entry, end = binary_range_at(binary, entry)->end; at < end; at = rule.end) {
        if (!frame_rule_at(binary, at, &rule)) return at > entry;  // Padding follows the function.
        if (rule.number != DWARF_RSP || rule.end <= at) return false;
        if (*depth == RETURN_ADDRESS || rule.saves_registers) *depth = rule.offset;
        if (!rule.saves_registers) continue;
        // With a frame pointer, the next instruction sets it.
        return !frame_rule_at(binary, rule.end, &rule) || rule.number == DWARF_RSP;
    }
    return true;
}
