// Counts a stretch's accesses to its function's own variables all at once. Most code without optimisation is
// such accesses, and they have the same touches each time, as long as they lie as far from the frame.
#pragma once

#include "memq/analyses/variables/probes.h"

struct group_member {
    struct probe *probe;
    int32_t offset, sp_offset;  // from the last member's address and stack pointer
};

struct group;

// The same members give the same group again.
struct group *groups_get(const struct group_member *members, uint32_t count);

// Takes the address and the stack pointer of the last member.
void groups_record(uint64_t address, struct group *group, uint64_t sp);
