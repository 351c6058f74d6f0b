// GDB's watchpoints. Valgrind keeps their list and stops the program, and the tool tells it of accesses.
#pragma once

#include "memq/tool/traces/targets.h"

extern struct address_filter watchpoints_filter;

// Whether GDB has ever held the program. From then on, code tests the filter.
extern bool watchpoints_are_possible;

void watchpoints_register(void);

bool watchpoints_exist(void);

// After an access.
void watchpoints_check(uint64_t address, uint64_t size, uint64_t direction);
