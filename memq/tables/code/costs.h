// What the program's code did, added up from the counters of blocks and pairs.
//
// Every table of Counts by code is made from the same walk, so all add up to the same totals, even after a
// kill in the middle of a block.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/base/snapshot.h"

// Some of what an access site did to the objects of one site. One pair may come in several parts.
struct access_site_cost {
    const struct access_site *access_site;
    uint32_t site_id;
    struct counts counts;
};

// Stops, and returns false, when `visit` does.
bool costs_walk(bool (*visit)(void *context, const struct access_site_cost *cost), void *context);

// The same, with each site's costs together. Also false when memory runs out.
bool costs_walk_by_site(bool (*visit)(void *context, const struct access_site_cost *cost), void *context);

// The function that a block's work is charged to: a stub's is its target's.
uint32_t costs_function_of(const struct basic_block *bb);

// The place of a block's instruction.
uint32_t costs_place_of(const struct basic_block *bb, unsigned instruction);

// If the instruction is of inlined library code, the place in the program's own code that called that; else
// 0.
uint32_t costs_caller_of(const struct basic_block *bb, unsigned instruction);

struct function_cost {
    uint32_t id;
    uint64_t calls;
    uint64_t instructions;
    uint64_t leaf_instructions;  // the part of its total that the edges still hold
    struct counts counts;
};

// What the translations resolved themselves, and so no slot has counted.
struct segment_cost {
    uint64_t object_id;
    struct counts counts;
};

struct costs {
    struct counts total;
    struct counts stack_relative;
    ARRAY(struct function_cost) functions;  // by id
    ARRAY(struct segment_cost) segments;
};

// NULL when memory runs out.
const struct costs *costs_get(const struct snapshot *snapshot);

// A thread's Counts: all of them, or those relative to the stack pointer. False when memory runs out.
bool costs_of_thread(const struct snapshot *snapshot, uint32_t id, bool stack_relative,
                     struct counts *counts);

// The rows of `_accesses` and `_basic_blocks`, which a save computes ahead.
extern struct derived derived_accesses, derived_basic_blocks;
