// Counts what each instruction of each thread does at each offset of a cache line.
//
// A line is watched while it has such counters. One thread may finish with a line before the next uses it, so
// lines are watched before they are known to be shared. That takes time and memory, so after a while only the
// lines that prove shared and busy are watched.
#pragma once

#include "memq/analyses/flow/tool/shadow.h"
#include "memq/recording/accesses/accesses.h"

enum { RECENT_COUNTER_BITS = 12 };

extern struct line_counter *recent_line_counters[1 << RECENT_COUNTER_BITS];

hot_inline uint64_t line_counter_key(const struct cache_line *line, uint32_t access_site,
                                     enum direction direction) {
    return (union line_counter_key){{.thread = NOW->thread,
                                     .is_reused = line->is_reused,
                                     .direction = direction,
                                     .access_site = access_site}}
        .all;
}

hot_inline struct line_counter **recent_counter(uint64_t address, uint32_t access_site,
                                                enum direction direction, const struct object *object) {
    uint64_t key = address / CACHE_LINE + object->end + ((uint64_t)access_site << 32 | direction << 30);
    return &recent_line_counters[key * 0x9e3779b97f4a7c15 >> (64 - RECENT_COUNTER_BITS)];
}

void line_counters_init(void);

// Narrows the watch when it has taken its share of memory or time.
void watch_review(void);

// Decides whether to watch a line that `access_site` has just accessed.
void watch_consider(struct cache_line *line, uint32_t access_site);

// Counts an access within a watched line.
void line_counters_add_any(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                           uint32_t access_site);

// The same, quickly, for a size that is a power of two.
hot_inline void line_counters_add(struct cache_line *line, uint64_t address, unsigned size,
                                  enum direction direction, uint32_t access_site) {
    const struct object *object = &OBJECTS[chunk_cell(DIRECTORY[address / CHUNK_SPAN], address)->slot];
    struct line_counter *counter = *recent_counter(address, access_site, direction, object);
    uint64_t offset = address - counter->start;
    if (likely(counter->key.all == line_counter_key(line, access_site, direction) &&
               !(offset & ~(CACHE_LINE - size * 1UL)) && counter->object_end == object->end &&
               counter->site_id == object->site_id && counter->stride == size))
        counter->counts[offset / size]++;
    else
        line_counters_add_any(line, address, size, direction, access_site);
}
