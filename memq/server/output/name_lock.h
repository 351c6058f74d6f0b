// Keeps two running analyses from saving under one name. A lock is an abstract socket, which leaves no file
// for the program to see and goes with its process.
#pragma once

#include <stdbool.h>

#include "memq/recording/arena/basics.h"

// Gives up any other name. False if another server has this one.
bool name_lock_take(const char *path);

void name_lock_release(void);

// Tells others that the program is gone, and that the name will be free as soon as its profile is saved.
void name_lock_announce_release(void);

// Whether a server has the name. Waits for one that has announced its release.
bool name_lock_is_held(const char *path);
