#include "memq/analyses/cache/geometry.h"
#include "memq/options/recorder.h"

static const char *check_geometry(const char *text) {
    return geometry_parse(text, &(struct cache_geometry){0});
}

const struct option_group cache_options = {
    .summary = "simulated cache misses and mispredicted branches",
    .options = OPTIONS(
        OPTION("I1", "SIZE,ASSOC,LINE", "The instruction cache; by default, this machine's",
               .check = check_geometry),
        OPTION("D1", "SIZE,ASSOC,LINE", "The first-level data cache, likewise", .check = check_geometry),
        OPTION("LL", "SIZE,ASSOC,LINE", "The last-level cache, likewise", .check = check_geometry)),
};
