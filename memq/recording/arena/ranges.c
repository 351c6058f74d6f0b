#include "memq/recording/arena/ranges.h"

static struct range *nearest(const struct ranges *ranges, uint64_t address, int side) {
    struct range *best = NULL;
    for (struct range *range = ranges->root; range; range = range->children[address > range->start]) {
        if (range->start == address) return range;
        if ((range->start > address) == side) best = range;
    }
    return best;
}

struct range *ranges_floor(const struct ranges *ranges, uint64_t address) {
    return nearest(ranges, address, LOWER);
}

struct range *ranges_ceiling(const struct ranges *ranges, uint64_t address) {
    return nearest(ranges, address, HIGHER);
}

struct range *ranges_find(const struct ranges *ranges, uint64_t address) {
    struct range *range = ranges_floor(ranges, address);
    return range && address < range->end ? range : NULL;
}

struct range *ranges_first_overlap(const struct ranges *ranges, uint64_t start, uint64_t end) {
    if (start >= end) return NULL;
    struct range *range = ranges_find(ranges, start);
    if (!range) range = ranges_ceiling(ranges, start);
    return range && range->start < end ? range : NULL;
}
