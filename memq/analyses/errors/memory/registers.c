#include "memq/analyses/errors/memory/registers.h"

#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/stack.h"

enum { WORD = sizeof(uint64_t), MAX_PARTS = 64, BITS_AREA = 1, ORIGINS_AREA = 2 };

static struct guest_part parts_by_number[MAX_PARTS];

uint64_t registers_parts(int offset, int size) {
    uint64_t parts = 0;
    for (int word = offset - offset % WORD; word < offset + size; word += WORD) {
        int number = guest_data_part_at(word);
        if (number >= 0) parts |= 1ULL << number;
    }
    return parts;
}

static uint64_t *slot_in(uint8_t *state, enum guest_slot slot) {
    return (uint64_t *)(state + GUEST_STATE_SIZE + slot);
}

// Of `parts`, those that have undefined bits.
hot_inline uint64_t find_undefined(const uint8_t *bits, uint64_t parts) {
    uint64_t undefined = 0;
    for (; parts; parts &= parts - 1) {
        struct guest_part part = parts_by_number[__builtin_ctzll(parts)];
        for (int offset = part.offset; offset < part.offset + part.size; offset += WORD)
            if (*(const uint64_t *)(bits + offset)) undefined |= parts & -parts;
    }
    return undefined;
}

void registers_summarise(uint8_t *state, uint64_t parts) {
    uint64_t *undefined = slot_in(state, SLOT_UNDEFINED_PARTS), sp = *(const uint64_t *)(state + GUEST_SP);
    *undefined = (*undefined & ~parts) | find_undefined(state + UNDEFINED_BITS, parts);
    if (likely(sp - *slot_in(state, SLOT_STACK_MAP_START) < STACK_MAP_SPAN)) return;
    struct stack_map map = stack_map_around(sp);
    *slot_in(state, SLOT_STACK_MAP_START) = map.start;
    *slot_in(state, SLOT_STACK_MAP_STATES) = (uint64_t)map.states;
}

void registers_resume(void) {
    if (!parts_by_number[0].size)
        for (int number = 0; number < MAX_PARTS; number++) parts_by_number[number] = guest_data_part(number);
    ThreadId tid = VG_(get_running_tid)();
    uint64_t bits[GUEST_STATE_SIZE / WORD];
    VG_(get_shadow_regs_area)(tid, (UChar *)bits, BITS_AREA, 0, sizeof bits);
    struct stack_map map = stack_map_around(VG_(get_SP)(tid));
    guest_set_slot(tid, SLOT_UNDEFINED_PARTS, find_undefined((const uint8_t *)bits, UINT64_MAX));
    guest_set_slot(tid, SLOT_STACK_MAP_START, map.start);
    guest_set_slot(tid, SLOT_STACK_MAP_STATES, (uint64_t)map.states);
}

void registers_define(ThreadId tid, int offset, int size) {
    static const UChar zeros[WORD];
    for (int end = offset + size, step; offset < end; offset += step) {
        step = min_u64(end - offset, WORD - offset % WORD);
        if (guest_data_part_at(offset) >= 0) VG_(set_shadow_regs_area)(tid, BITS_AREA, offset, step, zeros);
    }
}

bool registers_find_undefined(ThreadId tid, int offset, int size, uint64_t *origin) {
    uint64_t bits = 0;
    if (guest_data_part_at(offset) >= 0)
        VG_(get_shadow_regs_area)(tid, (UChar *)&bits, BITS_AREA, offset, min_u64(size, WORD));
    if (!bits) return false;
    VG_(get_shadow_regs_area)(tid, (UChar *)origin, ORIGINS_AREA, offset - offset % WORD, WORD);
    *origin = origin_within(*origin + offset % WORD, bits);
    return true;
}
