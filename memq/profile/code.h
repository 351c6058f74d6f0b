// The program's code, as addresses: modules, their functions, the blocks that ran and the points in them
// that access memory. Names are the server's business.
#ifndef MEMQ_PROFILE_CODE_H
#define MEMQ_PROFILE_CODE_H

#include "memq/profile/allocator_functions.h"
#include "memq/profile/arena.h"
#include "memq/profile/map.h"

#define MODULES REGION(struct module, REGION_MODULES)
#define FUNCTIONS REGION(struct function, REGION_FUNCTIONS)
#define BLOCKS REGION(struct block, REGION_BLOCKS)
#define EXECUTIONS REGION(uint64_t, REGION_EXECUTIONS)
#define LENGTHS REGION(uint8_t, REGION_LENGTHS)
#define POINTS REGION(struct point, REGION_POINTS)
#define LOCATIONS REGION(struct location, REGION_LOCATIONS)

#define MODULE_COUNT REGION_LENGTH(struct module, REGION_MODULES)
#define FUNCTION_COUNT REGION_LENGTH(struct function, REGION_FUNCTIONS)
#define BLOCK_COUNT REGION_LENGTH(struct block, REGION_BLOCKS)
#define POINT_COUNT REGION_LENGTH(struct point, REGION_POINTS)
#define LOCATION_COUNT REGION_LENGTH(struct location, REGION_LOCATIONS)

// Tells one version of a file from another.
struct file_identity {
    uint64_t device, inode, size, modified_ns;
};

static inline bool is_same_file(struct file_identity a, struct file_identity b) {
    return a.device == b.device && a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

// An ELF file at one address. Loading the same file there again revives its module.
struct module {
    const char *path;
    struct file_identity identity;
    uint64_t bias;  // what was added to the file's addresses
    uint64_t start, end;
    int server_pid, server_fd;  // where the file is open, so that a forked child's server can find it
};

// The time that something spends on the running call stack, recursion counted once.
struct activity {
    uint64_t total;  // up to `since`, while open
    uint64_t since;
    uint64_t depth;
};

static inline uint64_t activity_total(const struct activity *activity, uint64_t now) {
    return activity->total + (activity->depth && now > activity->since ? now - activity->since : 0);
}

enum function_kind {
    FUNCTION_NAMED,      // one of a module's functions
    FUNCTION_STUB,       // a PLT entry, whose work is its target's
    FUNCTION_ANONYMOUS,  // a call target in code that no module describes
};

struct function {
    struct activity activity;
    uint64_t prologue_bytes;  // how far its first block lowers the stack pointer
    uint64_t address;
    uint64_t mapping;  // for an anonymous one, the start of the memory that holds it
    uint32_t module;
    uint32_t index;   // among its module's functions
    uint32_t target;  // of a stub, once known; it may be one more stub
    uint8_t kind;     // enum function_kind
    struct allocator_role allocator;
};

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

// An instruction that can appear in a call stack: a call, a jump, or the innermost frame's position.
struct location {
    struct function *callee;  // of the last call made here
    struct function *target;  // of the last jump
    struct edge *edge;        // to either
    uint64_t address;
    uint32_t function;
    bool is_jump;
};

struct code {
    struct map blocks;     // by a hash of their shape
    struct map locations;  // by a hash of address and function
};

void code_init(void);

uint32_t code_add_function(const struct function *function);

// Finds the block with the address, function and counts of `shape` and these contents, or adds it. Code
// that is translated again thus keeps its counters.
uint32_t code_block(const struct block *shape, const uint8_t *lengths, const struct point *points);

uint32_t code_location(uint64_t address, uint32_t function, bool is_jump);

#endif
