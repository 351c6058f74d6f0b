// The file in memory behind the arena, and how a forked child comes by one of its own.
#pragma once

#include "memq/recording/arena/basics.h"

// Ends the run with a message if there can be no such file.
void arena_file_create(void);

int arena_file_fd(void);

// In a forked child: keeps its changes to itself from now on. The parent must change nothing until the
// child has called arena_file_copy or is gone, since pages that the child has not written are still shared.
void arena_file_borrow(void);

// For a fork after which the parent cannot wait: the child will borrow a copy that is made now, and that the
// parent then drops.
void arena_file_take_snapshot(void);
void arena_file_drop_snapshot(void);

// Moves the arena into a new file. Where that fails, it goes into private memory, which no server
// can map, and the result is false.
bool arena_file_copy(void);
