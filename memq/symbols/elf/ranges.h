// The address ranges of an ELF file: the segments that it loads, and the ranges that its code is divided
// into.
#pragma once

#include <stdint.h>

#define BINARY_NO_FUNCTION UINT32_MAX

struct binary_segment {
    uint64_t address;
    uint64_t file_offset;
    uint64_t file_size;
    uint64_t memory_size;
    uint32_t flags;  // PF_R, PF_W and PF_X of <elf.h>
};

enum binary_range_kind {
    BINARY_RANGE_MAIN,  // starts at its function's entry
    BINARY_RANGE_PART,  // split off a function, as foo.cold is; without symbols, a function of its own
    BINARY_RANGE_STUB,  // a PLT; its function is BINARY_NO_FUNCTION
};

// Padding belongs to the range before it.
struct binary_range {
    uint64_t start;
    uint64_t end;  // exclusive
    uint32_t function;
    enum binary_range_kind kind;
};
