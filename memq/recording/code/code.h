// The program's code, as addresses: modules, their functions, and the instructions that appear in call
// stacks. Names are the server's business.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/code/allocator_functions.h"

#define MODULES REGION(struct module, REGION_MODULES)
#define FUNCTIONS REGION(struct function, REGION_FUNCTIONS)
#define LOCATIONS REGION(struct location, REGION_LOCATIONS)

#define MODULE_COUNT REGION_LENGTH(struct module, REGION_MODULES)
#define FUNCTION_COUNT REGION_LENGTH(struct function, REGION_FUNCTIONS)
#define LOCATION_COUNT REGION_LENGTH(struct location, REGION_LOCATIONS)

struct edge;
struct interpreted_function;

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
struct inclusive_time {
    uint64_t total;  // up to `since`, while open
    uint64_t since;
    uint64_t depth;
};

static inline uint64_t inclusive_total(const struct inclusive_time *inclusive, uint64_t now) {
    return inclusive->total + (inclusive->depth && now > inclusive->since ? now - inclusive->since : 0);
}

enum function_kind {
    FUNCTION_NAMED,        // one of a module's functions
    FUNCTION_STUB,         // a PLT entry, whose work is its target's
    FUNCTION_ANONYMOUS,    // a call target in code that no module describes
    FUNCTION_INTERPRETED,  // a function of the language that the program interprets
};

struct function {
    struct inclusive_time inclusive;
    uint64_t prologue_bytes;  // how far its first block lowers the stack pointer
    uint64_t address;
    union {
        uint64_t mapping;  // for an anonymous one, the start of the memory that holds it
        struct interpreted_function *source;
    };
    uint32_t module;
    uint32_t index;   // among its module's functions
    uint32_t target;  // of a stub, once known; it may be one more stub
    uint8_t kind;     // enum function_kind
    struct allocator_role allocator;
    bool
        leaves_its_frame;  // it has run on after a switch of stacks closed or left its frame, as longjmp does
    bool toggles;          // --toggle-collect names it
    uint8_t pool_role;     // see run/named_functions.h
};

// An instruction that can appear in a call stack: a call, a jump, or the innermost frame's position.
struct location {
    struct function *callee;  // of the last call made here
    struct function *target;  // of the last jump
    struct edge *edge;        // to either
    uint64_t address;
    uint32_t function;
    bool is_jump;
};
