// Adds basic blocks and their access sites, as code is translated.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"

void accesses_init(void);

// The basic block of the instructions before `instruction` in its own, which has some.
uint32_t basic_blocks_prefix(struct instruction_id instruction);

// Finds the block with the address, function and counts of `shape` and these contents, or adds it. Code
// that is translated again thus keeps its counters.
uint32_t basic_blocks_intern(const struct basic_block *shape, const uint8_t *lengths,
                             const struct access_site *access_sites);
