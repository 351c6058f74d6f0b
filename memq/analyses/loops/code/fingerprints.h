// Tests expressions for equality by evaluating them on arbitrary numbers. Integer sums and products are
// worked out, so `(i + 1) * 8` equals `i * 8 + 8`; any other function, a load included, hashes its inputs.
#pragma once

#include "memq/analyses/loops/code/ssa.h"

// `fingerprints` has those of the earlier values. `seed` picks the numbers for what the code does not
// determine. Given a loop's `header`, phis ignore the edges that enter the middle of that loop.
uint64_t fingerprint_of(const struct ssa *ssa, const uint64_t *fingerprints, uint32_t id, uint64_t seed,
                        const struct vertex *header);

uint64_t fingerprint_of_load(uint64_t address);
