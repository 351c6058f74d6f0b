// Maps the tool's arena into the server, at the same addresses.
#pragma once

#include "memq/recording/arena/basics.h"
#include "picoql/error.h"

// Maps the extents that the tool has added since the last call. Any thread may call it.
bool arena_map_update(struct picoql_error *error);

// In a forked server, which has none of the mappings.
void arena_map_forget(void);

// Maps the file `fd`, which it takes over, in place of the old one. Nobody may be reading the arena.
void arena_map_move(int fd);
