// An ordered map of address ranges, in the arena. All zeros is an empty map.
//
// An update is not atomic, so the server must not walk one after a kill.
#pragma once

#include "memq/recording/arena/basics.h"

enum { LOWER, HIGHER };

struct range {
    uint64_t start;  // the key
    uint64_t end;    // exclusive
    uint64_t value;
    struct range *children[2];  // LOWER and HIGHER
};

struct ranges {
    struct range *root;
};

// The last range that starts at or before `address`, and the first that starts at or after it; or NULL.
struct range *ranges_floor(const struct ranges *ranges, uint64_t address);
struct range *ranges_ceiling(const struct ranges *ranges, uint64_t address);

// The rest is for maps whose ranges are disjoint.

// The range that holds `address`, or NULL.
struct range *ranges_find(const struct ranges *ranges, uint64_t address);

// The lowest range that overlaps [start, end), or NULL.
struct range *ranges_first_overlap(const struct ranges *ranges, uint64_t start, uint64_t end);
