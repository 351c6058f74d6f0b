// Looks ahead in the program's code, since most flags that a block leaves are never read.
#pragma once

#include <stdbool.h>

#include "memq/arch/codegen.h"

// Whether the code at `address` certainly sets all flags before it reads any. Only `stable` code is read.
bool flags_are_dead_at(uint64_t address, struct stable_code stable);
