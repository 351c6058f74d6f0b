// Changes a map. Growing one is safe against a kill.
#pragma once

#include "memq/recording/arena/map.h"

// Where the value for `key` is kept, 0 at first. The address lasts until the map next changes.
uint64_t *map_at(struct map *map, uint64_t key);

void map_remove(struct map *map, uint64_t key);
