#include "memq/recording/validity/validity.h"

enum { STATES_PER_WORD = sizeof(uint64_t) * STATES_PER_BYTE };

struct validity_entry *validity_far_entry(uint64_t address) {
    struct validity_entry *directory =
        (struct validity_entry *)map_get(&VALIDITY->far_directories, address / VALIDITY_FAR_SPAN);
    return directory ? &directory[address % VALIDITY_FAR_SPAN / VALIDITY_SPAN] : NULL;
}

uint8_t validity_undefined_bits(uint64_t address) {
    enum validity_state state = validity_state_at(address);
    if (state != BYTE_DETAILED) return state == BYTE_DEFINED ? 0 : UINT8_MAX;
    return validity_detail_at(address)->undefined_bits[address % DETAIL_SPAN];
}

uint64_t validity_skip(uint64_t start, uint64_t end, enum validity_state state) {
    while (start < end) {
        uint32_t page = validity_page_of(start);
        uint64_t word = round_down(start, STATES_PER_WORD);
        uint64_t differences = *(const uint64_t *)validity_states_in(page, word) ^ validity_pattern(state);
        differences >>= 2 * (start - word);
        if (differences) return min_u64(start + __builtin_ctzll(differences) / 2, end);
        uint64_t last = start | (page < FIRST_OWN_PAGE ? VALIDITY_SPAN - 1 : STATES_PER_WORD - 1);
        if (last >= end) break;
        start = last + 1;
    }
    return end;
}

uint64_t validity_run_end(uint64_t start, uint64_t end) {
    uint8_t bits = validity_undefined_bits(start);
    while (start < end && validity_undefined_bits(start) == bits) {
        enum validity_state state = validity_state_at(start);
        start = state == BYTE_DETAILED ? start + 1 : validity_skip(start, end, state);
    }
    return start;
}

struct validity_counts validity_count(uint64_t start, uint64_t end) {
    struct validity_counts counts = {0};
    while ((start = validity_skip(start, end, BYTE_DEFINED)) < end) {
        uint64_t run_end = validity_run_end(start, end);
        *(validity_undefined_bits(start) == UINT8_MAX ? &counts.undefined : &counts.partly_defined) +=
            run_end - start;
        start = run_end;
    }
    return counts;
}

struct byte_run validity_byte_run(uint64_t start, uint64_t end, uint64_t *same_bits_end) {
    if (!validity_is_recorded()) return byte_states_run(start, end);
    if (start >= *same_bits_end) *same_bits_end = validity_run_end(start, end);
    struct byte_run run = byte_states_run(start, *same_bits_end);
    run.undefined_bits = validity_undefined_bits(start);
    return run;
}

struct byte_run validity_last_byte_run(uint64_t start, uint64_t end) {
    struct byte_run run = byte_states_last_run(start, end);
    if (!validity_is_recorded()) return run;
    start = end - run.size;
    for (uint64_t next; (next = validity_run_end(start, end)) < end;) start = next;
    run.size = end - start;
    run.undefined_bits = validity_undefined_bits(start);
    return run;
}
