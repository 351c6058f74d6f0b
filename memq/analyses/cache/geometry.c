#include "memq/analyses/cache/geometry.h"

// A line is at most a page, so that line 0 is never accessed and can stand for an empty way.
enum { MIN_LINE_SIZE = 16, MAX_LINE_SIZE = 4096 };
#define MAX_SIZE (1ULL << 31)

static bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

const char *geometry_problem(const struct cache_geometry *geometry) {
    uint64_t size = geometry->size, ways = geometry->ways, line_size = geometry->line_size;
    if (!is_power_of_two(line_size) || line_size < MIN_LINE_SIZE || line_size > MAX_LINE_SIZE)
        return "The line size must be a power of two from 16 to 4096.";
    if (size <= line_size || size > MAX_SIZE)
        return "The size must be more than one line, and at most 2 GiB.";
    if (!ways || ways > size / line_size) return "The associativity must be from 1 to size / line size.";
    if (size % (ways * line_size) || !is_power_of_two(geometry_sets(geometry)))
        return "The number of sets, size / (associativity * line size), must be a power of two.";
    return NULL;
}

// Returns what follows `terminator`, or NULL. A number that is too large for any field stays so.
static const char *parse_number(const char *text, char terminator, uint64_t *value) {
    const char *end = text;
    for (*value = 0; *end >= '0' && *end <= '9'; end++)
        *value = min_u64(*value * 10 + (*end - '0'), MAX_SIZE + 1);
    return end > text && *end == terminator ? end + 1 : NULL;
}

const char *geometry_parse(const char *text, struct cache_geometry *geometry) {
    geometry->source = GEOMETRY_OPTION;
    text = parse_number(text, ',', &geometry->size);
    if (text) text = parse_number(text, ',', &geometry->ways);
    if (text) text = parse_number(text, '\0', &geometry->line_size);
    return text ? geometry_problem(geometry)
                : "Give the size in bytes, the associativity and the line size, as in 32768,8,64.";
}

// The sets are rounded down, and the ways take up what that loses.
bool geometry_approximate(uint64_t sets, uint64_t ways, uint64_t line_size, struct cache_geometry *geometry) {
    if (!sets) return false;
    uint64_t kept_sets = 1ULL << floor_log2(sets), kept_ways = (sets * ways + kept_sets / 2) / kept_sets;
    struct cache_geometry nearest = {
        .size = kept_sets * kept_ways * line_size,
        .ways = kept_ways,
        .line_size = line_size,
        .source = kept_sets == sets ? GEOMETRY_MACHINE : GEOMETRY_ADJUSTED,
    };
    if (geometry_problem(&nearest)) return false;
    *geometry = nearest;
    return true;
}
