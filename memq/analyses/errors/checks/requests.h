// The client requests of memcheck.h, and what those for pools mean for the validity of their blocks.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

void requests_follow_pools(void);

// A function of --pool-fn is given an address that is no live block.
void requests_check_declared_free(uint64_t address, uint32_t location);

// The hook `on_request`.
bool requests_check(const UWord *words, UWord *result);
