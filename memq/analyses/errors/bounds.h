// Which of the heap's bytes the program may use, and which of those it has written.
#pragma once

#include "memq/analyses/errors/report.h"

#define BOUNDLESS UINT64_MAX

// How many bytes from `address` on may be used: 0 in a red zone or a freed block, BOUNDLESS off the heap.
uint64_t bounds_room(uint64_t address);

// The first run of unwritten bytes in [start, end), as far as that lies in the block at `start`. It may be
// empty.
struct span bounds_unwritten(uint64_t start, uint64_t end);

// Reports `fault`, which reaches bytes that may not be used, after giving it its kind.
void bounds_report(struct fault fault, enum direction direction);
