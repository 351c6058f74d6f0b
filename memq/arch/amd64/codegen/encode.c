#include "memq/arch/amd64/codegen/encode.h"

enum { REX = 0x40, REX_WIDE = 8, USES_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };

void encode_bytes(struct code *code, uint64_t bytes, unsigned count) {
    __builtin_memcpy(code->next, &bytes, sizeof bytes);
    code->next += count;
}

static void encode_byte(struct code *code, uint8_t byte) { *code->next++ = byte; }

static bool fits_8_bits(int32_t constant) { return constant == (int8_t)constant; }

// The bit of a register's number that goes into the REX prefix.
static unsigned extension(unsigned reg) { return reg >> 3 & 1; }

static void encode_operand(struct code *code, unsigned field, struct place place) {
    unsigned base = place.base & 7;
    if (!place.is_memory) {
        encode_byte(code, 0xc0 | field << 3 | base);
        return;
    }
    bool has_base = place.base != NO_REGISTER, has_index = place.index != NO_REGISTER;
    unsigned offset_size = !has_base || !fits_8_bits(place.offset) ? 4 : place.offset || base == NO_BASE;
    unsigned mode = !has_base ? 0 : offset_size == 4 ? 2 : offset_size;
    bool has_sib = !has_base || has_index || base == USES_SIB;
    encode_byte(code, mode << 6 | field << 3 | (has_sib ? USES_SIB : base));
    if (has_sib)
        encode_byte(code, place.scale << 6 | (has_index ? place.index & 7 : NO_INDEX) << 3 |
                              (has_base ? base : NO_BASE));
    encode_bytes(code, place.offset, offset_size);
}

void encode(struct code *code, uint32_t opcode, unsigned size, unsigned field, struct place place) {
    if (size == 2) encode_byte(code, 0x66);
    if (opcode >> 16) encode_byte(code, opcode >> 16);
    unsigned rex = (size == 8 ? REX_WIDE : 0) | extension(field) << 2 | extension(place.index) << 1 |
                   extension(place.base);
    if (rex || size == 1) encode_byte(code, REX | rex);  // Without it, a byte's register could mean %ah.
    if (opcode >> 8) encode_byte(code, 0x0f);
    encode_byte(code, opcode);
    encode_operand(code, field & 7, place);
}

void encode_constant(struct code *code, enum reg to, uint64_t constant) {
    bool is_wide = constant >> 32;
    if (is_wide && fits_32_bits(constant)) {
        encode_store_constant(code, 8, in(to), constant);
        return;
    }
    if (is_wide || extension(to)) encode_byte(code, REX | (is_wide ? REX_WIDE : 0) | extension(to));
    encode_byte(code, 0xb8 | (to & 7));
    encode_bytes(code, constant, is_wide ? 8 : 4);
}

void encode_load(struct code *code, unsigned size, enum reg to, struct place from) {
    if (size >= 8 && !from.is_memory && from.base == to) return;
    uint32_t opcode = size == 1 ? 0x0fb6 : size == 2 ? 0x0fb7 : size == 16 ? 0x0f10 : 0x8b;
    encode(code, opcode, size == 2 || size == 16 ? 4 : size, to, from);
}

void encode_store(struct code *code, unsigned size, struct place to, enum reg from) {
    encode(code, size == 1 ? 0x88 : size == 16 ? 0x0f11 : 0x89, size == 16 ? 4 : size, from, to);
}

void encode_store_constant(struct code *code, unsigned size, struct place to, int32_t constant) {
    encode(code, size == 1 ? 0xc6 : 0xc7, size, 0, to);
    encode_bytes(code, constant, size < 4 ? size : 4);
}

void encode_alu(struct code *code, enum alu alu, unsigned size, enum reg left, struct place right) {
    encode(code, alu << 3 | (size == 1 ? 2 : 3), size, left, right);
}

void encode_alu_constant(struct code *code, enum alu alu, unsigned size, struct place left, int32_t right) {
    bool is_short = size == 1 || fits_8_bits(right);
    encode(code, size == 1 ? 0x80 : is_short ? 0x83 : 0x81, size, alu, left);
    encode_bytes(code, right, is_short ? 1 : size == 2 ? 2 : 4);
}

uint8_t *encode_jump(struct code *code, unsigned condition, unsigned size) {
    if (condition != ALWAYS && size == 4) encode_byte(code, 0x0f);
    if (condition != ALWAYS)
        encode_byte(code, (size == 4 ? 0x80 : 0x70) | condition);
    else
        encode_byte(code, size == 4 ? 0xe9 : 0xeb);
    return code->next += size;
}

void encode_aim(uint8_t *jump_end, unsigned size, const uint8_t *target) {
    int32_t distance = target - jump_end;
    if (size == 1)
        jump_end[-1] = distance;
    else
        __builtin_memcpy(jump_end - sizeof distance, &distance, sizeof distance);
}
