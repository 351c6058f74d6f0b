// The root of the arena: the state of each part of the recording that is not an array of its own.
#ifndef MEMQ_PROFILE_PROFILE_H
#define MEMQ_PROFILE_PROFILE_H

#include "memq/profile/arena.h"
#include "memq/profile/calls.h"
#include "memq/profile/code.h"
#include "memq/profile/freed.h"
#include "memq/profile/objects.h"
#include "memq/profile/pairs.h"
#include "memq/profile/placement.h"
#include "memq/profile/pools.h"
#include "memq/profile/quarantine.h"
#include "memq/profile/run.h"
#include "memq/profile/shadow.h"
#include "memq/profile/sites.h"
#include "memq/profile/slabs.h"
#include "memq/profile/stack_writes.h"
#include "memq/profile/stacks.h"
#include "memq/profile/tally.h"
#include "memq/profile/threads.h"
#include "memq/profile/timeline.h"
#include "memq/profile/windows.h"

#define PROFILE REGION(struct profile, REGION_PROFILE)

enum { MAX_ANALYSES = 16 };

struct profile {
    struct run run;
    // Instructions executed. While the program's code runs, the true figure is in a register of the thread.
    uint64_t clock;
    struct calls calls;
    struct heap_totals heap;
    struct objects objects;
    struct threads threads;
    struct tally tally;
    struct timeline timeline;
    struct stacks stacks;
    struct slabs slabs;
    struct quarantine quarantine;
    struct shadow shadow;
    struct placement placement;
    struct pools pools;
    struct own_allocator own_allocator;
    struct code code;
    struct sites sites;
    void *analyses[MAX_ANALYSES];  // the state of each that is on
    struct freed freed;
    struct pairs pairs;
};

struct profile_options {
    uint32_t stack_depth;  // calls kept of a stack, or 0 for all
    uint32_t keep_freed;
};

// Creates the arena and an empty profile in it.
void profile_init(const struct profile_options *options);

#endif
