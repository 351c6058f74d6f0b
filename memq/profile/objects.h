// Live objects: heap and pool blocks, mappings, thread stacks and the segments of modules.
//
// Each has a slot of one cache line, which later objects reuse; its id is a serial number. The slot holds
// what every access needs. The rest, which few objects have, is in an annex.
#ifndef MEMQ_PROFILE_OBJECTS_H
#define MEMQ_PROFILE_OBJECTS_H

#include "memq/profile/arena.h"
#include "memq/profile/map.h"

#define OBJECTS REGION(struct object, REGION_OBJECTS)
#define SLOT_COUNT REGION_LENGTH(struct object, REGION_OBJECTS)

// The low half of each slot's id, dense enough to search a million in a fraction of a millisecond.
#define OBJECT_TAGS REGION(uint32_t, REGION_OBJECT_TAGS)

// In order of precedence where they overlap.
enum object_kind { OBJECT_POOL, OBJECT_HEAP, OBJECT_STACK, OBJECT_GLOBAL, OBJECT_MMAP, OBJECT_OTHER };

static inline bool has_byte_states(enum object_kind kind) { return kind <= OBJECT_HEAP; }

// An origin says where an object came from: a site's id, or for the kinds without sites, one of these.
#define ORIGIN_OF_KIND(kind) (UINT32_MAX - (uint32_t)(kind))
static inline bool is_site(uint32_t origin) { return origin < ORIGIN_OF_KIND(OBJECT_OTHER); }

enum {
    SLOT_NONE,   // always vacant
    SLOT_OTHER,  // stands for all memory that no object holds
    FIRST_SLOT,
};

enum object_flag {
    OBJECT_IN_SLAB = 1 << 0,  // stays with the slot
    OBJECT_ZEROED = 1 << 1,
    OBJECT_HAS_ANNEX = 1 << 2,
    OBJECT_IS_HOST = 1 << 3,  // of pool blocks or a stack, so its byte states do not tell all of its use
    OBJECT_HAS_WINDOWS = 1 << 4,
    OBJECT_HOLDS_STACK = 1 << 5,  // so writes to it are stamped: see stack_writes.h
    OBJECT_IS_OBSERVED = 1 << 6,  // Its memory is from an allocator that really runs.
    OBJECT_IS_WRAPPED = 1 << 7,   // The program's own allocator function gave out a part of it.
};

// One addition counts an access and its bytes. When the accesses, in the upper bits, overflow, both move to
// the annex; the bytes cannot overflow first, as long as no access added this way is above the maximum.
enum { PACKED_BYTE_BITS = 36, PACKED_MAX_ACCESS = 128 };

struct object {
    uint64_t end;  // 0 when the slot is vacant
    union {
        uint64_t packed[DIRECTIONS];
        uint64_t due;  // of a freed slot in a slab: see quarantine.h
    };
    uint32_t origin;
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
            uint32_t free_stack;  // with --collect=errors, of the block that it last held
        };
    };
} __attribute__((aligned(64)));

// The bytes that the program's own allocator function adds around a block, when it asks malloc for one.
struct wrapping {
    uint32_t header, trailer;
};

struct annex {
    struct counts counts;
    const char *name;
    uint64_t zeroed_bytes;  // after a realloc, the bytes at the start that calloc had zeroed
    uint32_t uniform_chunk;
    uint32_t outer_slot;  // for a pool block or a stack, the one that it lies in
    uint64_t outer_id;
    uint64_t pool;             // and the pool that it came from
    struct wrapping wrapping;  // unless it is the usual one
};

struct byte_states {
    uint64_t unwritten, untouched, unread;
};

static inline void byte_states_add(struct byte_states *sum, const struct byte_states *more) {
    sum->unwritten += more->unwritten;
    sum->untouched += more->untouched;
    sum->unread += more->unread;
}

// All that is known of an object, live or freed.
struct object_record {
    uint64_t id;  // 0 while the record is being written
    uint64_t address, size;
    uint64_t allocated_at, freed_at;  // 0 while live
    uint64_t previous_id;
    struct counts counts;
    struct byte_states bytes;
    const char *name;
    uint32_t origin;
    uint32_t thread_id;
    uint32_t slot;  // while live
    uint8_t kind;
    bool has_states;
};

struct objects {
    uint64_t last_id;
    uint32_t first_vacant;
    struct wrapping usual_wrapping;  // the first that had a header
    struct map annexes;              // by id
    struct map names;                // by a hash of the text
};

static inline uint64_t object_address(const struct object *object) { return object->end - object->size; }
static inline uint32_t object_slot(const struct object *object) { return object - OBJECTS; }

void objects_init(void);

// Adds `count` vacant slots in a row, and returns the first.
uint32_t objects_add_slots(uint32_t count);

struct object *objects_take_slot(void);
void objects_return_slot(struct object *object);

struct object_birth {
    enum object_kind kind;
    uint64_t address, size;
    uint32_t origin;
    uint64_t previous_id;
    unsigned flags;
};

// Fills a vacant slot with a new object of the running thread, and charges its site.
void object_begin(struct object *object, const struct object_birth *birth);

enum object_ending {
    ENDING_FREED,
    ENDING_REALLOCATED,  // Its byte states go on in the new block, and are not yet its site's.
    ENDING_RESIZED,      // The same, and counting them for its record would take too long.
};

// Makes the slot vacant, after settling with the site and keeping a record.
void object_end(struct object *object, enum object_ending ending);

// The object's annex, which the first creates and the second may not find.
struct annex *object_annex(struct object *object);
const struct annex *object_find_annex(const struct object *object);

// Counts accesses of any size.
void object_count(struct object *object, enum direction direction, uint64_t accesses, uint64_t bytes);

// A lasting copy of a name that the program gave, or NULL once there are too many.
const char *objects_intern(const char *name, size_t length);

// The record of a live object but for its byte states, which take longer.
void object_describe(const struct object *object, struct object_record *record);
void object_counts(const struct object *object, struct counts *counts);
uint64_t object_zeroed_bytes(const struct object *object);

// A wrapping without a header is not kept.
void object_set_wrapping(struct object *object, struct wrapping wrapping);
struct wrapping object_wrapping(const struct object *object);

#endif
