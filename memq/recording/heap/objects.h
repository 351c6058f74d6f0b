// Live objects: heap and pool blocks, mappings, thread stacks and the segments of modules.
//
// Each has a slot: an element of OBJECTS, one cache line long, with what every access needs. Later objects
// reuse slots, but never ids. What only a few objects need is in a `struct extras`.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/shadow/byte_states.h"

#define OBJECTS REGION(struct object, REGION_OBJECTS)
#define SLOT_COUNT REGION_LENGTH(struct object, REGION_OBJECTS)

// The low half of each slot's id, dense enough to search a million in a fraction of a millisecond.
#define OBJECT_TAGS REGION(uint32_t, REGION_OBJECT_TAGS)

// In order of precedence where they overlap.
enum object_kind { OBJECT_POOL, OBJECT_HEAP, OBJECT_STACK, OBJECT_GLOBAL, OBJECT_MMAP, OBJECT_OTHER };

static inline bool has_byte_states(enum object_kind kind) { return kind <= OBJECT_HEAP; }

// The kinds of object that have no allocation site count under a pseudo-site each.
#define PSEUDO_SITE(kind) (UINT32_MAX - (uint32_t)(kind))
static inline bool is_real_site(uint32_t site_id) { return site_id < PSEUDO_SITE(OBJECT_OTHER); }

enum {
    SLOT_NONE,   // always vacant
    SLOT_OTHER,  // stands for all memory that no object holds
    FIRST_SLOT,
};

enum object_flag {
    OBJECT_IN_SLAB = 1 << 0,  // stays with the slot
    OBJECT_ZEROED = 1 << 1,
    OBJECT_HAS_EXTRAS = 1 << 2,
    OBJECT_IS_HOST = 1 << 3,      // of pool blocks or a stack, so its byte states do not tell all of its use
    OBJECT_HAS_WINDOWS = 1 << 4,  // which hold some of its counts: see accesses/windows.h
    OBJECT_HOLDS_STACK = 1 << 5,  // so writes to it are stamped: see stack_writes.h
    OBJECT_IS_OBSERVED = 1 << 6,  // Its memory is from an allocator that really runs.
    OBJECT_IS_WRAPPED = 1 << 7,   // The program's own allocator function gave out a part of it.
};

// A word of `packed` has 28 bits of accesses above 36 bits of bytes, so that one addition counts both. When
// the accesses overflow, or one is larger than PACKED_MAX_ACCESS, the counts move to the extras. An object's
// total is the sum of `packed`, its extras and the hits of its open windows.
enum { PACKED_BYTE_BITS = 36, PACKED_MAX_ACCESS = 128 };

struct object {
    uint64_t end;  // 0 when the slot is vacant
    union {
        uint64_t packed[DIRECTIONS];
        uint64_t due;  // of a vacant slot in a slab: when its allocator may use it again
    };
    uint32_t site_id;
    uint32_t thread_id;
    uint64_t size : 48;
    uint64_t kind : 8;
    uint64_t flags : 8;
    uint64_t id;
    union {
        struct {
            uint64_t allocated_at;
            uint64_t previous_id;
        };
        struct {
            uint64_t slab_address;  // of a vacant slot in a slab
            uint32_t next_vacant;
            uint32_t vacant_tag;  // for whoever keeps the slot from being used again
        };
    };
} __attribute__((aligned(64)));

// The bytes that the program's own allocator function adds around a block, when it asks malloc for one.
struct wrapping {
    uint32_t header, trailer;
};

struct extras {
    struct counts counts;
    const char *name;
    uint64_t zeroed_bytes;  // after a realloc, the bytes at the start that calloc had zeroed
    uint32_t uniform_chunk;
    uint32_t outer_slot;  // for a pool block or a stack, the one that it lies in
    uint64_t outer_id;
    uint64_t pool;             // and the pool that it came from
    struct wrapping wrapping;  // unless it is the usual one
    uint64_t weight;           // see object_weight
};

// All that is known of an object, live or freed.
struct object_record {
    uint64_t id;  // 0 while the record is being written
    uint64_t address, size;
    uint64_t allocated_at, freed_at;  // 0 while live
    uint64_t previous_id;
    struct counts counts;
    struct byte_states bytes;
    const char *name;
    uint32_t site_id;
    uint32_t thread_id;
    uint32_t slot;  // while live
    uint8_t kind;
    bool has_states;
};

static inline uint64_t object_address(const struct object *object) { return object->end - object->size; }
static inline uint32_t object_slot(const struct object *object) { return object - OBJECTS; }

// Or NULL.
const struct extras *object_find_extras(const struct object *object);

// The sum of `packed` and the extras.
void object_counts(const struct object *object, struct counts *counts);

// Fills a record with those counts and all else but the byte states, which take longer.
void object_describe(const struct object *object, struct object_record *record);

// Of a live heap or pool block.
struct byte_states object_byte_states(const struct object *object);

// How many blocks it stands for in every sum. That is 1 without --sample.
static inline uint64_t object_weight(const struct object *object) {
    const struct extras *extras = object->flags & OBJECT_HAS_EXTRAS ? object_find_extras(object) : NULL;
    return extras && extras->weight ? extras->weight : 1;
}

uint64_t object_zeroed_bytes(const struct object *object);
struct wrapping object_wrapping(const struct object *object);
