// Compiles the common superblocks to machine code, in place of VEX's back end.
//
// VEX's code takes some 40 bytes for each instruction of the program, and so lives outside the processor's
// caches. This takes half of that and is quicker to make. It knows integer arithmetic and the simplest vector
// operations, and leaves every other superblock to VEX.
#pragma once

#include <libvex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a helper with the name RANGE_HELPER looks at first.
struct counted_range {
    uint64_t start, width, hits;
};

// The name for a helper whose usual case is compiled inline. It takes an address, a counted range and a
// second helper, and changes no register of the program. It counts a hit if the address is in the range, and
// else does what the second helper does with the first two arguments.
extern const char RANGE_HELPER[];

// Code around the superblock that will not change while its translation lasts.
struct stable_code {
    uint64_t start, end;
};

struct codegen_target {
    const VexTranslateArgs *dispatcher;
    struct stable_code stable;  // Flags that this code never reads are not stored. It may be empty.
    // A fault's handler or a debugger may see the program at any access or helper. Then the flags are stored
    // before each, and no load is dropped.
    bool may_stop_midway;
    bool (*is_tools)(uint64_t address);
};

// Compiles flat IR. Returns the size of the code, or 0 if the superblock is for VEX.
size_t arch_compile(const IRSB *superblock, const struct codegen_target *target, uint8_t *code,
                    size_t capacity);
