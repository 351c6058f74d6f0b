// The basic blocks that have run, each with one counter, and the access sites in them.
#pragma once

#include "memq/recording/arena/arena.h"

#define BLOCKS REGION(struct block, REGION_BLOCKS)
#define POINTS REGION(struct point, REGION_POINTS)
#define EXECUTIONS REGION(uint64_t, REGION_EXECUTIONS)  // by basic block
#define LENGTHS REGION(uint8_t, REGION_LENGTHS)         // of instructions

#define BLOCK_COUNT REGION_LENGTH(struct block, REGION_BLOCKS)
#define POINT_COUNT REGION_LENGTH(struct point, REGION_POINTS)

// Instructions of one function that always run together. Blocks can overlap, since Valgrind does not end
// one where a jump enters; the server cuts them into basic blocks.
struct block {
    uint64_t address;
    uint64_t settled;    // executions already charged to a thread
    uint64_t uncounted;  // executions while MEMQ_COUNTING was off
    uint32_t function;
    uint32_t first_length;  // into LENGTHS: one per instruction, and at least one
    uint32_t first_point;
    uint16_t point_count;
    uint8_t instruction_count;  // 0 for the part of an instruction after its own exit, as in `rep movs`
    bool runs_on;               // it ends with no branch, where Valgrind cut the code
};

static inline unsigned block_length_count(const struct block *block) {
    return max_u64(block->instruction_count, 1);
}

enum point_kind {
    POINT_STACK,    // relative to the stack pointer: runs as often as its block
    POINT_GLOBAL,   // a constant address in a data segment: likewise
    POINT_DYNAMIC,  // reported by the code each time
    POINT_GUARDED,  // reported too, but not every time that its block runs
    POINT_KERNEL,   // a system call's buffers, of any size
};

enum access_mode { MODE_READ = 1 << READ, MODE_WRITE = 1 << WRITE, MODE_MODIFY = MODE_READ | MODE_WRITE };

// One memory access of one instruction.
struct point {
    union {
        uint64_t object_id;  // of a global point
        uint64_t window;     // of a dynamic one
    };
    uint32_t block;
    uint16_t size;
    uint8_t instruction;  // its index in the block
    uint8_t kind : 4;     // enum point_kind
    uint8_t mode : 4;     // enum access_mode
};

static inline uint64_t point_address(const struct point *point) {
    const struct block *block = &BLOCKS[point->block];
    uint64_t address = block->address;
    for (unsigned i = 0; i < point->instruction; i++) address += LENGTHS[block->first_length + i];
    return address;
}

static inline void counts_record(struct counts *counts, enum access_mode mode, uint64_t accesses,
                                 uint64_t bytes) {
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        if (!(mode & 1 << direction)) continue;
        counts->accesses[direction] += accesses;
        counts->bytes[direction] += bytes;
    }
}
