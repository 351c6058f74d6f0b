// Sites, the call stacks that allocate, with what their objects did.
#pragma once

#include "memq/recording/arena/arena.h"
#include "memq/recording/arena/map.h"
#include "memq/recording/shadow/byte_states.h"

// A cell's key is its smallest lifetime, a power of ten, above the number of bits in its sizes.
enum { LIFETIME_SIZE_BITS = 6 };

struct lifetimes {
    struct map cells;
    // Successive objects are mostly alike.
    uint64_t latest_key, *latest_count;
};

static inline uint64_t lifetime_cell_size(uint64_t key) {
    return (1ULL << key % (1 << LIFETIME_SIZE_BITS)) / 2;
}
static inline uint64_t lifetime_cell_lifetime(uint64_t key) { return key >> LIFETIME_SIZE_BITS; }

#define SITES REGION(struct site, REGION_SITES)
#define SITE_COUNT REGION_LENGTH(struct site, REGION_SITES)

// Past this many sizes, or pairs of sizes, a site counts new ones by power of two.
enum { SITE_MAX_EXACT_SIZES = 64 };

#define LEAK_KIND_NAMES "definite", "indirect", "possible", "reachable"

struct amount {
    uint64_t bytes, objects;
};

// What blocks could have done without.
struct waste {
    uint64_t unused;  // never written, or zeroed by calloc and never touched
    uint64_t spare;   // of those, the ones at a block's end
    uint64_t unread;
};

// Blocks of other code that were freed just after being copied to one of twice their size. Only debug info
// can tell whether a container grew, as one does when it outgrows what was reserved.
struct doublings {
    uint64_t count, bytes;
    uint64_t bytes_at_peak;  // of those that were live beside the new block at the peak number `peak_epoch`
    uint32_t from;           // the site of the latest
};

struct site {
    uint64_t allocs, frees;
    uint64_t allocated_bytes, live_bytes;
    struct amount peak;
    // At the heap's peak number `peak_epoch`. It has not changed since any later peak.
    struct amount at_peak;
    uint64_t peak_epoch;
    uint64_t bytes_at_interval_peak, interval_peak_epoch;  // likewise, for the timeline's open interval
    uint64_t min_size, max_size;
    uint64_t repeated_size, repeats;  // the latest allocations, all of one size, not yet in `sizes`
    uint64_t temporary_allocs;
    uint64_t min_lifetime, max_lifetime;
    unsigned __int128 total_lifetime;
    struct lifetimes lifetimes;
    struct counts freed_counts;
    struct byte_states freed_bytes;
    uint64_t freed_spare_bytes;
    // Of its freed objects that were live at the peak number `peak_epoch`.
    struct waste freed_waste_at_peak;
    uint64_t outgrown_at_peak;  // those whose successors were live then too
    uint64_t continued_bytes;   // of its objects that a realloc went on from
    uint64_t reallocs, realloc_copied_bytes, shrinking_reallocs;
    uint64_t container_growths, container_copied_bytes;  // blocks freed once a larger one had their contents
    struct doublings doublings;
    struct map sizes;          // allocations, by size_key
    struct map realloc_sizes;  // the address of a struct realloc_step, by a hash of its sizes
    uint64_t sampled_bytes;    // live at the timeline's last row
    uint32_t growth_streak;    // rows in which that rose, since it last fell
    // Sites whose stacks differ only beyond the exact calls may take turns with the same memory. The first of
    // them has their sums.
    uint64_t group_live_bytes, group_peak_bytes;
    uint32_t group;  // 0 for a stack that has no more than the exact calls
    uint32_t stack;
    uint32_t family_parent;  // an earlier site that one of its containers grew from or into; see sites_family
    uint32_t first_of_call;  // the first site with the same call of the allocator, which may be itself
    uint32_t latest_slot;    // in that first one: of that call's latest object, until one is freed
    uint32_t carver;         // a function that hands out pieces of its blocks, or 0
    const char *type;        // from MEMQ_TYPE
    uint8_t kind;            // enum object_kind
    bool has_hosts;
    uint8_t suppressed_leaks;  // a bit for each of LEAK_KIND_NAMES
};

struct realloc_step {
    uint64_t old_size, new_size, count;
};

// Keys of `sizes`: one size, or all from a power of two up to the next.
#define SIZE_KEY_BUCKET (1ULL << 63)
static inline uint64_t size_key_min(uint64_t key) {
    return key & SIZE_KEY_BUCKET ? key - SIZE_KEY_BUCKET : key - 1;
}
static inline uint64_t size_key_max(uint64_t key) {
    return key & SIZE_KEY_BUCKET ? 2 * size_key_min(key) - 1 : key - 1;
}

// The key under which the site counts `size`.
uint64_t site_size_key(const struct site *site, uint64_t size);

// A container that several lines add to grows at several sites. This is the first of those that are so
// linked.
uint32_t sites_family(uint32_t id);

hot_inline struct amount site_live(const struct site *site) {
    return (struct amount){site->live_bytes, site->allocs - site->frees};
}

static inline uint64_t size_bucket(uint64_t size) { return size ? 1ULL << floor_log2(size) : 0; }

// Whether its reallocs mostly trim blocks.
static inline bool site_shrinks(const struct site *site) {
    return 2 * site->shrinking_reallocs > site->reallocs;
}

void waste_add(struct waste *sum, const struct byte_states *states, uint64_t spare);

// What it had live when the heap peaked.
struct amount site_at_peak(const struct site *site);
