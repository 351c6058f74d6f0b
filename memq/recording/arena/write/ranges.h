// Changes an ordered map of ranges.
#pragma once

#include "memq/recording/arena/ranges.h"

// No range may start at `start` already.
void ranges_insert(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value);
void ranges_remove(struct ranges *ranges, uint64_t start);

// These two are for maps whose ranges are disjoint.

// Cuts [start, end) out of whatever covers it.
void ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end);

// Gives [start, end) to `value`, over whatever covered it.
void ranges_paint(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value);
