// Finds the home of each access, and counts the touch. This is the analysis's hot path.
#pragma once

#include "memq/analyses/variables/homes.h"
#include "memq/recording/heap/objects.h"

// A large heap block. Remembering it spares a look at its shadow, which would miss the cache.
struct known_block {
    uint64_t start, size;
    const struct object *object;
    uint64_t id;
    const struct home *home;  // NULL without fields
    uint32_t epoch;
};

// Accesses within `distances` of a frame whose function is at `code` have this home, which may be NULL.
struct known_slot {
    const struct home *first_home;  // of that function
    uint64_t code;
    struct span distances;
    const struct home *home;
};

// An access site, with the answers that its last accesses got.
struct probe {
    struct known_block block;
    struct touch *touch;
    uint32_t access_site;
    uint32_t size;
    uint8_t length;  // of its instruction
    bool is_write;
    bool moves_stack;  // its instruction changes the stack pointer, as `push` does

    uint64_t address;  // of its instruction
    struct known_slot slot;

    // Outside the stack and the heap.
    struct static_place place;
    uint64_t object_id;
    uint32_t epoch;
};

struct probe *probes_get(uint32_t id);

void probes_record(uint64_t address, struct probe *probe, uint64_t sp);

// For an access site that accesses this address of a global each time that its block runs.
void probes_record_implied(uint64_t address, uint32_t access_site);

// The same for such access sites of a basic block that repeats the start of `whole`.
void probes_imply_prefix(uint32_t prefix, uint32_t whole);
