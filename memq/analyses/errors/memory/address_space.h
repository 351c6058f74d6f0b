// Follows the program's mappings: a new one is defined, unless it allows no access, and a hole is
// inaccessible.
#pragma once

#include "memq/recording/arena/basics.h"

void address_space_follow(void);

// The hook `on_startup_mapping`.
void address_space_set(uint64_t address, uint64_t size, bool is_accessible);
