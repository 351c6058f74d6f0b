// The validity module: which bytes the program may access, and which of their bits are defined. This is the
// header for readers. It is recorded only with --collect=errors.
//
// Each byte has a state of two bits, in pages that cover 64 KiB. Memory that is all in one state shares a
// uniform page. Undefined bytes need no more than their state while they lie where they were born, since the
// block or frame around them is their origin. Only a copy of them, or a partly defined byte, has details.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/arena/map.h"
#include "memq/recording/shadow/byte_states.h"

#define VALIDITY ROOT(struct validity, REGION_VALIDITY)
#define VALIDITY_DIRECTORY REGION(struct validity_entry, REGION_VALIDITY_DIRECTORY)
#define VALIDITY_STATES REGION(uint8_t, REGION_VALIDITY_STATES)
#define VALIDITY_PAGES REGION(struct validity_page, REGION_VALIDITY_PAGES)
#define FREED_VALIDITY REGION(struct validity_counts, REGION_FREED_VALIDITY)  // by freed_position

// Addresses from this on have a directory for each 4 GiB, in a hash map.
#define VALIDITY_NEAR_LIMIT (1ULL << 37)
#define VALIDITY_FAR_SPAN (1ULL << 32)

enum validity_state { BYTE_UNDEFINED, BYTE_DETAILED, BYTE_INACCESSIBLE, BYTE_DEFINED };

enum {
    STATES_PER_BYTE = 4,
    VALIDITY_SPAN = 1 << 16,
    VALIDITY_PAGE_SIZE = VALIDITY_SPAN / STATES_PER_BYTE,
    DETAIL_SPAN = 4,
};

enum { PAGE_INACCESSIBLE, PAGE_UNDEFINED, PAGE_DEFINED, FIRST_OWN_PAGE };

struct validity_entry {
    uint32_t page;
    bool is_pinned;  // translated code knows where the page lies
    bool is_stack;
    bool has_fence;  // the program made some of a stack's bytes inaccessible
};

// Of DETAIL_SPAN bytes. An origin is a number that grows by one from each byte to the next.
struct __attribute__((packed, aligned(4))) validity_detail {
    uint64_t origin;  // as if of the first byte
    uint8_t undefined_bits[DETAIL_SPAN];
};

struct validity_page {
    struct validity_detail *details;  // NULL until a byte has needed them
    uint32_t next_free;
};

struct validity {
    struct map far_directories;
};

// Inaccessible bytes count as undefined.
struct validity_counts {
    uint64_t undefined, partly_defined;
};

static inline bool validity_is_recorded(void) { return ARENA->used[REGION_VALIDITY]; }

// NULL where nothing was ever accessible.
struct validity_entry *validity_far_entry(uint64_t address);

hot_inline uint32_t validity_page_of(uint64_t address) {
    if (likely(address < VALIDITY_NEAR_LIMIT)) return VALIDITY_DIRECTORY[address / VALIDITY_SPAN].page;
    const struct validity_entry *entry = validity_far_entry(address);
    return entry ? entry->page : PAGE_INACCESSIBLE;
}

// The byte of `page` that has the state of `address`.
hot_inline uint8_t *validity_states_in(uint32_t page, uint64_t address) {
    return &VALIDITY_STATES[(uint64_t)page * VALIDITY_PAGE_SIZE + address % VALIDITY_SPAN / STATES_PER_BYTE];
}

hot_inline unsigned validity_shift(uint64_t address) { return address % STATES_PER_BYTE * 2; }

// A word in which each of 32 bytes has `state`.
hot_inline uint64_t validity_pattern(enum validity_state state) { return state * 0x5555555555555555ULL; }

hot_inline enum validity_state validity_state_at(uint64_t address) {
    return *validity_states_in(validity_page_of(address), address) >> validity_shift(address) & 3;
}

// Of a detailed byte.
hot_inline struct validity_detail *validity_detail_at(uint64_t address) {
    return &VALIDITY_PAGES[validity_page_of(address)].details[address % VALIDITY_SPAN / DETAIL_SPAN];
}

uint8_t validity_undefined_bits(uint64_t address);

// The first address in [start, end) whose state is not `state`, or `end`.
uint64_t validity_skip(uint64_t start, uint64_t end, enum validity_state state);

// The first address in [start, end) whose undefined bits differ from those at `start`, or `end`.
uint64_t validity_run_end(uint64_t start, uint64_t end);

struct validity_counts validity_count(uint64_t start, uint64_t end);

// As byte_states_run and byte_states_last_run. Where validity is recorded, a run also ends where the
// undefined bits change. `same_bits_end` starts at 0, and spares a walk over an object from scanning its bits
// again.
struct byte_run validity_byte_run(uint64_t start, uint64_t end, uint64_t *same_bits_end);
struct byte_run validity_last_byte_run(uint64_t start, uint64_t end);
