// Records a series of pushes or pops, such as a function's first and last instructions, with one call. They
// lie in no loop of their own function, and so have no strides.
#pragma once

#include "memq/analyses/loops/state.h"

enum { MAX_SERIES = 8 };

struct series;

// The members are all reads of words that go up, or all writes of words that go down. The same members give
// the same series again.
struct series *series_get(struct data_ref *const *members, uint32_t count);

// Each takes the address of the first member.
void series_record_pushes(uint64_t address, struct series *series);
void series_record_pops(uint64_t address, struct series *series);
