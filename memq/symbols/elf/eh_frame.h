// The stretches of code that .eh_frame describes. Stripping keeps them, so they tell functions apart
// where there are no symbols. libdw finds the entries but gives no bounds for them, so those are decoded
// here. The rules for unwinding are not.
#pragma once

#include "memq/common/array.h"
#include "memq/symbols/elf/elf_file.h"

struct unwind_range {
    uint64_t start;
    uint64_t size;
    bool starts_in_frame;  // a stack frame exists at its first instruction, so it is no function's entry
};

struct unwind_ranges {
    ARRAY(struct unwind_range) sorted;
};

// Skips entries that it cannot decode. False when memory runs out; free the items either way.
bool eh_frame_read(const struct elf_file *file, struct unwind_ranges *ranges);
