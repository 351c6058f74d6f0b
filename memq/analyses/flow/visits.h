// Counts what each instruction of each thread does at each offset of a cache line.
//
// A thread may finish with a line before the next comes to it, so lines are watched before they are known to
// be shared. That takes time and memory, so after a while the watch narrows to the lines that prove shared
// and busy.
#ifndef MEMQ_ANALYSES_FLOW_VISITS_H
#define MEMQ_ANALYSES_FLOW_VISITS_H

#include "memq/analyses/flow/shadow.h"
#include "memq/recording/accesses/accesses.h"

enum { RECENT_VISIT_BITS = 12 };

extern struct visit *recent_visits[1 << RECENT_VISIT_BITS];

hot_inline uint64_t visitor_at(const struct cache_line *line, uint32_t point, enum direction direction) {
    return (union visitor){
        {.thread = NOW->thread, .is_reused = line->is_reused, .direction = direction, .point = point}}
        .all;
}

hot_inline struct visit **recent_visit(uint64_t address, uint32_t point, enum direction direction,
                                       const struct object *object) {
    uint64_t key = address / CACHE_LINE + object->end + ((uint64_t)point << 32 | direction << 30);
    return &recent_visits[key * 0x9e3779b97f4a7c15 >> (64 - RECENT_VISIT_BITS)];
}

void visits_init(void);

// Narrows the watch when it has taken its share of memory or time.
void visits_review(void);

// Decides whether to watch a line that `point` has just accessed.
void visits_consider(struct cache_line *line, uint32_t point);

// Counts an access within a watched line.
void visits_count_any(struct cache_line *line, uint64_t address, unsigned size, enum direction direction,
                      uint32_t point);

// The same, quickly, for a size that is a power of two.
hot_inline void visits_count(struct cache_line *line, uint64_t address, unsigned size,
                             enum direction direction, uint32_t point) {
    const struct object *object = &OBJECTS[chunk_cell(DIRECTORY[address / CHUNK_SPAN], address)->slot];
    struct visit *visit = *recent_visit(address, point, direction, object);
    uint64_t offset = address - visit->start;
    if (likely(visit->visitor.all == visitor_at(line, point, direction) &&
               !(offset & ~(CACHE_LINE - size * 1UL)) && visit->object_end == object->end &&
               visit->origin == object->origin && visit->step == size))
        visit->counts[offset / size]++;
    else
        visits_count_any(line, address, size, direction, point);
}

#endif
