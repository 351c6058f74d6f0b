// How much of each vector's block holds elements. It needs no types: a vector of C++ or Rust is three words
// that agree with the address and the size of a block which a vector allocated.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/tables/base/snapshot.h"

struct vectors;

// Reads the heap, the globals and the stacks, if any vector's block is live. NULL after failing `scan`, which
// may be NULL.
const struct vectors *vectors_get(const struct snapshot *snapshot, struct picoql_scan *scan);

bool site_holds_vectors(const struct snapshot *snapshot, uint32_t site);

// False if its vector was not found, as when that lies in registers.
bool vectors_used_bytes(const struct vectors *vectors, const struct object *block, uint64_t *bytes);
