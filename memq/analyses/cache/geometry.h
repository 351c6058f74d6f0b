// The shapes that a simulated cache can have.
#pragma once

#include "memq/recording/arena/basics.h"

enum cache_level { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_LEVELS };

enum geometry_source { GEOMETRY_DEFAULT, GEOMETRY_MACHINE, GEOMETRY_ADJUSTED, GEOMETRY_OPTION };

struct cache_geometry {
    uint64_t size, ways, line_size;
    enum geometry_source source;
};

static inline uint64_t geometry_sets(const struct cache_geometry *geometry) {
    return geometry->size / geometry->line_size / geometry->ways;
}

// Why it cannot be simulated, as a sentence; or NULL.
const char *geometry_problem(const struct cache_geometry *geometry);

// Reads "SIZE,WAYS,LINE_SIZE". Returns what is wrong with it, or NULL.
const char *geometry_parse(const char *text, struct cache_geometry *geometry);

// The nearest to a real cache, whose number of sets may be no power of two. False if there is none.
bool geometry_approximate(uint64_t sets, uint64_t ways, uint64_t line_size, struct cache_geometry *geometry);
