// Checks what the program passes to the kernel, and where it jumps.
#pragma once

#include "memq/analyses/errors/report/fault.h"
#include "memq/tool/valgrind/valgrind.h"

void kernel_check_arguments(void);

// The hook `check_kernel_buffer`.
void kernel_check_buffer(const HChar *parameter, uint64_t address, uint64_t size, enum direction direction,
                         uint32_t location);

// The hook `check_jump_target`.
void kernel_check_jump(uint64_t address);

// Reports the first inaccessible byte of [start, end) as `fault`, and returns it; or returns `end`.
uint64_t check_accessible(struct fault fault, uint64_t start, uint64_t end);

// The same for the first undefined byte. All must be accessible.
uint64_t check_defined(struct fault fault, uint64_t start, uint64_t end);
