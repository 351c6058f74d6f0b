// An origin says where a byte's undefined bits were born, in one word that travels with them. The next byte's
// is one more, so a value needs only that of its first byte, and the byte that is used in the end still leads
// to its own variable or field. 0 is an unknown origin.
#pragma once

#include "memq/analyses/errors/state.h"

// Of a byte that is not defined.
uint64_t origins_at(uint64_t address);

// Makes [start, end) undefined at the program's request.
void origins_forget(uint64_t start, uint64_t end, uint32_t location);
uint64_t origins_of_request(uint32_t location);

// That of the first undefined byte of a word.
static inline uint64_t origin_within(uint64_t origin, uint64_t undefined_bits) {
    return origin + __builtin_ctzll(undefined_bits) / 8;
}

struct error_origin origins_decode(uint64_t origin);
