// Which site, global variable or other memory an address is.
#ifndef MEMQ_ANALYSES_FLOW_CARRIERS_H
#define MEMQ_ANALYSES_FLOW_CARRIERS_H

#include "memq/analyses/flow/state.h"

void carriers_init(void);

// A module was mapped. Its variables are sorted by the file's own addresses.
void carriers_add_module(uint32_t module, const struct span *variables, size_t count);

// The carrier of `address`, in `line`, for an access to an object of `origin`. Cuts `*size` down to the bytes
// that have the same.
uint32_t carrier_at(uint32_t origin, struct cache_line *line, uint64_t address, unsigned *size);

#endif
