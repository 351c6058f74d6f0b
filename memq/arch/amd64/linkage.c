// The System V ABI for amd64.
#include "memq/arch/linkage.h"

#include <elf.h>
#include <string.h>

enum { CALL = 0xe8, JUMP = 0xe9, INDIRECT = 0xff, CALL_BY_GOT = 0x15, JUMP_BY_GOT = 0x25 };
enum { SHORT_JUMP = 0xeb, SHORT_JUMP_IF = 0x70, TWO_BYTE_OPCODE = 0x0f, JUMP_IF = 0x80 };

const struct linkage linkage = {
    .function_alignment = 16,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .general_registers = 16,
    .frame_pointer_offset = -16,  // below the return address and the caller's rbp
};

bool linkage_fills_got_entry(uint32_t relocation_type) {
    return relocation_type == R_X86_64_JUMP_SLOT || relocation_type == R_X86_64_GLOB_DAT;
}

size_t linkage_padding_size(const uint8_t *code, size_t size) {
    // The bytes that int3 and the forms of nop are made of.
    static const uint8_t filler[] = {0x00, 0x0f, 0x1f, 0x2e, 0x40, 0x44, 0x66, 0x80, 0x84, 0x90, 0xcc};
    size_t count = 0;
    while (count < size && memchr(filler, code[count], sizeof filler)) count++;
    return count;
}

// Each of these ends in a 32-bit distance from its own end.
static uint32_t call_size(const uint8_t *code) {
    if (code[0] == CALL || code[0] == JUMP) return 1 + sizeof(int32_t);
    return code[0] == INDIRECT && (code[1] == CALL_BY_GOT || code[1] == JUMP_BY_GOT) ? 2 + sizeof(int32_t)
                                                                                     : 0;
}

bool linkage_next_call(const uint8_t *code, size_t size, uint64_t address, size_t *offset,
                       struct linkage_call *call) {
    for (size_t at = *offset; at + sizeof(int32_t) < size; at++) {
        uint32_t length = call_size(code + at);
        if (!length || at + length > size) continue;
        int32_t distance;
        memcpy(&distance, code + at + length - sizeof distance, sizeof distance);
        *call = (struct linkage_call){address + at, length, address + at + length + distance,
                                      code[at] == INDIRECT};
        *offset = at + 1;
        return true;
    }
    return false;
}

// These end in a distance of one byte.
static bool is_short_jump(const uint8_t *code) {
    return code[0] == SHORT_JUMP || (code[0] & 0xf0) == SHORT_JUMP_IF;
}

static uint32_t jump_size(const uint8_t *code) {
    if (is_short_jump(code)) return 2;
    if (code[0] == TWO_BYTE_OPCODE && (code[1] & 0xf0) == JUMP_IF) return 2 + sizeof(int32_t);
    return code[0] == JUMP || (code[0] == INDIRECT && code[1] == JUMP_BY_GOT) ? call_size(code) : 0;
}

bool linkage_next_jump(const uint8_t *code, size_t size, uint64_t address, size_t *offset,
                       struct linkage_call *jump) {
    for (size_t at = *offset; at + 1 < size; at++) {
        uint32_t length = jump_size(code + at);
        if (!length || at + length > size) continue;
        int32_t distance = code[at + 1] - (code[at + 1] & 0x80) * 2;
        if (!is_short_jump(code + at))
            memcpy(&distance, code + at + length - sizeof distance, sizeof distance);
        *jump = (struct linkage_call){address + at, length, address + at + length + distance,
                                      code[at] == INDIRECT};
        *offset = at + 1;
        return true;
    }
    return false;
}
