// Gives each forked child a collector, and a profile, of its own.
//
// The collector forks too. The new one borrows the arena, while the old one waits and the programs run on. If
// the child calls exec promptly, it gets no profile. Otherwise the new collector copies the arena, and starts
// a server.
#pragma once

#include "memq/native/collector/sources.h"

// Opens the socket that the program connects to before it forks, and names it in the channel.
void fork_listen(void);

// Answers REQUEST_FORK. Returns in both collectors; in the new one, `source` is gone.
void fork_follow(struct source *source);

// Whether this collector still borrows. If that has lasted long enough, it becomes independent instead.
bool fork_is_borrowing(void);
