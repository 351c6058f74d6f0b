// Finds the storage of an address: its allocation site, global variable or other kind of memory.
#pragma once

#include "memq/analyses/flow/state.h"

void storage_init(void);

// A module was mapped. Its variables are sorted by the file's own addresses.
void storage_add_module(uint32_t module, const struct span *variables, size_t count);

// The storage of `address`, which lies in `line` and in an object of `site_id`. Cuts `*size` down to the
// bytes that have the same storage.
uint32_t storage_at(uint32_t site_id, struct cache_line *line, uint64_t address, unsigned *size);
