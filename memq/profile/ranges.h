// An ordered map of address ranges, in the arena. All zeros is an empty map.
//
// It serves the tool alone: an update is not atomic, so the server must not walk one after a kill.
#ifndef MEMQ_PROFILE_RANGES_H
#define MEMQ_PROFILE_RANGES_H

#include "memq/profile/basics.h"

struct range {
    uint64_t start;  // the key
    uint64_t end;    // exclusive
    uint64_t value;
    struct range *children[2];
};

struct ranges {
    struct range *root;
};

// No range may start at `start` already.
void ranges_insert(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value);
void ranges_remove(struct ranges *ranges, uint64_t start);

// The last range that starts at or before `address`, and the first that starts at or after it; or NULL.
struct range *ranges_floor(const struct ranges *ranges, uint64_t address);
struct range *ranges_ceiling(const struct ranges *ranges, uint64_t address);

// The rest is for maps whose ranges are disjoint.

// The range that holds `address`, or NULL.
struct range *ranges_find(const struct ranges *ranges, uint64_t address);

// The lowest range that overlaps [start, end), or NULL.
struct range *ranges_first_overlap(const struct ranges *ranges, uint64_t start, uint64_t end);

// Cuts [start, end) out of whatever covers it.
void ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end);

// Gives [start, end) to `value`, over whatever covered it.
void ranges_paint(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value);

#endif
