// Splits each object into a short row, a group that it shares with its neighbours, and traits that it shares
// with any others. SQLite stores a small integer in few bytes, so most of the row's columns are differences.
#pragma once

#include "memq/tables/base/keys.h"
#include "memq/tables/base/snapshot.h"

#define PACKED_NULL INT64_MIN

struct packed_object {
    int64_t id, address, previous_id;
    int64_t past_first;  // id - first_id of its group
    int64_t traits_id;
    int64_t delay;      // allocated_at - that of its group
    int64_t to_holder;  // held_by - id
    int64_t more_held;  // retained_bytes - size - held_bytes of its group
};

// Among GROUPED_ROWS rows in a row, those of one site in one zone of addresses. The indexes of groups stand
// in for two on every object.
enum { GROUPED_ROWS = 128, ZONE_BITS = 16 };

struct object_group {
    int64_t first_id;
    int64_t id_span;  // its last id - first_id
    int64_t zone;     // address >> ZONE_BITS
    int64_t site_id;
    int64_t allocated_at, held_bytes;  // of its first object
};

// After these come the columns of `_objects` that are stored as they are.
enum {
    TRAIT_LIFETIME,  // freed_at - allocated_at
    TRAIT_LEAK_KIND,
    TRAIT_ROOT,
    FIRST_COPIED_TRAIT,
    MAX_TRAITS = 24,
};

struct traits {
    int64_t id;
    struct picoql_value
        values[MAX_TRAITS];  // Their text lasts for the snapshot, so its address stands for it.
};

struct packer {
    struct snapshot *snapshot;
    const struct picoql_column *copied[MAX_TRAITS];  // by trait
    unsigned trait_count;
    const struct keyed *sources;  // by id
    size_t source_count, position;
    uint32_t *block_in_slot;  // of the leak scan, plus one
    ARRAY(struct object_group) groups;
    size_t first_open_group;
    ARRAY(const void *) examples;  // a source with each of the traits, from id 1 on
    struct traits *recent;         // by hash; traits that have dropped out get a second id
};

void packer_init(struct packer *packer, struct snapshot *snapshot);
void packer_deinit(struct packer *packer);

// These two are false when memory runs out. The second takes the source at `position`, and moves on.
bool packer_start(struct packer *packer);
bool packer_take(struct packer *packer, struct packed_object *row);

// Fills in the values alone.
void packer_read_traits(const struct packer *packer, const void *source, struct traits *traits);
