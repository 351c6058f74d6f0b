// A treap whose priorities are hashes of the keys: balanced in expectation, with nothing to store.
#include "memq/recording/arena/write/ranges.h"

#include "memq/recording/arena/write/arena.h"

static uint64_t priority(const struct range *range) { return hash_mix(hash_mix(0, range->start), 0); }

void ranges_insert(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value) {
    struct range *added = arena_allocate(sizeof *added);
    *added = (struct range){.start = start, .end = end, .value = value};
    struct range **link = &ranges->root;
    while (*link && priority(*link) > priority(added)) link = &(*link)->children[start > (*link)->start];

    struct range *rest = *link, **sides[] = {&added->children[LOWER], &added->children[HIGHER]};
    *link = added;
    while (rest) {
        int side = rest->start > start;
        *sides[side] = rest;
        sides[side] = &rest->children[!side];
        rest = *sides[side];
    }
    *sides[LOWER] = *sides[HIGHER] = NULL;
}

void ranges_remove(struct ranges *ranges, uint64_t start) {
    struct range **link = &ranges->root;
    while (*link && (*link)->start != start) link = &(*link)->children[start > (*link)->start];
    struct range *removed = *link;
    if (!removed) return;

    struct range *sides[] = {removed->children[LOWER], removed->children[HIGHER]};
    while (sides[LOWER] && sides[HIGHER]) {
        int side = priority(sides[HIGHER]) > priority(sides[LOWER]);
        *link = sides[side];
        link = &sides[side]->children[!side];
        sides[side] = *link;
    }
    *link = sides[LOWER] ? sides[LOWER] : sides[HIGHER];
    arena_release(removed, sizeof *removed);
}

void ranges_erase(struct ranges *ranges, uint64_t start, uint64_t end) {
    for (struct range *range; (range = ranges_first_overlap(ranges, start, end));) {
        struct range cut = *range;
        if (cut.start < start)
            range->end = start;
        else
            ranges_remove(ranges, cut.start);
        if (cut.end > end) ranges_insert(ranges, end, cut.end, cut.value);
    }
}

void ranges_paint(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value) {
    if (start >= end) return;
    ranges_erase(ranges, start, end);
    ranges_insert(ranges, start, end, value);
}
