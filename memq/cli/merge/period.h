// A period is the time between two snapshots of one run. Its profile is a file like any other, in which every
// sum is what happened in that time, so all commands can read it.
#pragma once

#include "memq/client/target.h"

// Makes the profile of the time from the snapshot at `start` to the target's present. Returns its path, which
// the caller gives to temporary_file_remove(), or NULL.
char *period_make(struct target *target, const char *start, struct picoql_error *error);

// The same for a target by its name.
char *period_make_of(const char *name, const char *start, struct picoql_error *error);

// Whether the target's baseline is an earlier snapshot of its own run.
bool period_follows_baseline(struct target *target);

// A period as a target.
struct period {
    struct target target;
    char *path;  // NULL unless it is open
};

// It has the allocator's functions that `whole` has. With `end`, it lasts until that snapshot.
bool period_open(struct period *period, struct target *whole, const char *start, const char *end,
                 struct picoql_error *error);

// Does nothing unless it is open.
void period_close(struct period *period);
