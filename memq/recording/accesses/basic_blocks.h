// The basic blocks that have run, each with one counter, and their access sites: one for each load or store.
#pragma once

#include "memq/recording/arena/arena.h"

#define BASIC_BLOCKS REGION(struct basic_block, REGION_BASIC_BLOCKS)
#define ACCESS_SITES REGION(struct access_site, REGION_ACCESS_SITES)
#define EXECUTIONS REGION(uint64_t, REGION_EXECUTIONS)  // by basic block
#define LENGTHS REGION(uint8_t, REGION_LENGTHS)         // of instructions

#define BASIC_BLOCK_COUNT REGION_LENGTH(struct basic_block, REGION_BASIC_BLOCKS)
#define ACCESS_SITE_COUNT REGION_LENGTH(struct access_site, REGION_ACCESS_SITES)

// Instructions of one function that always run together. Two can overlap, since Valgrind does not end one
// where a jump enters; the server cuts them apart for the table `basic_blocks`.
struct basic_block {
    uint64_t address;
    uint64_t charged;    // executions already charged to a thread
    uint64_t uncounted;  // executions while MEMQ_COUNTING was off
    uint32_t function;
    uint32_t first_length;  // into LENGTHS: one per instruction, and at least one
    uint32_t first_access_site;
    uint16_t access_site_count;
    uint8_t instruction_count;  // 0 for the part of an instruction after its own exit, as in `rep movs`
    bool runs_on;               // it ends with no branch, where Valgrind cut the code
};

static inline unsigned basic_block_length_count(const struct basic_block *bb) {
    return max_u64(bb->instruction_count, 1);
}

// An instruction, by its basic block.
struct instruction_id {
    uint32_t bb;
    uint8_t index;
};

static inline uint64_t instruction_address(struct instruction_id instruction) {
    const struct basic_block *bb = &BASIC_BLOCKS[instruction.bb];
    uint64_t address = bb->address;
    for (unsigned i = 0; i < instruction.index; i++) address += LENGTHS[bb->first_length + i];
    return address;
}

enum access_kind {
    ACCESS_STACK,    // relative to the stack pointer: runs as often as its block
    ACCESS_GLOBAL,   // a constant address in a data segment: likewise
    ACCESS_DYNAMIC,  // reported by the code each time
    ACCESS_GUARDED,  // reported too, but not every time that its block runs
    ACCESS_KERNEL,   // a system call's buffers, of any size
};

enum access_mode { MODE_READ = 1 << READ, MODE_WRITE = 1 << WRITE, MODE_MODIFY = MODE_READ | MODE_WRITE };

// One memory access of one instruction.
struct access_site {
    union {
        uint64_t object_id;  // of a global access site
        uint64_t window;     // of a dynamic one
    };
    uint32_t bb;
    uint16_t size;
    uint8_t instruction;  // its index in the block
    uint8_t kind : 4;     // enum access_kind
    uint8_t mode : 4;     // enum access_mode
};

static inline uint64_t access_site_address(const struct access_site *access_site) {
    return instruction_address((struct instruction_id){access_site->bb, access_site->instruction});
}

static inline void counts_record(struct counts *counts, enum access_mode mode, uint64_t accesses,
                                 uint64_t bytes) {
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        if (!(mode & 1 << direction)) continue;
        counts->accesses[direction] += accesses;
        counts->bytes[direction] += bytes;
    }
}
