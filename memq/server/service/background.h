// What the server does by itself, on threads of its own: it shows that it runs, reads names ahead of need
// while the program works on another core, and saves for --save-every.
#pragma once

#include <stdbool.h>

#include "memq/recording/arena/basics.h"

bool background_start_heartbeat(void);

// Once the service runs.
void background_start(void);

void background_read_names(void);

// Between these two, the threads have no lock, so the server may fork.
void background_freeze(void);
void background_thaw(void);

// Waits for a save in progress, and begins no other.
void background_stop(void);
