// What the server does by itself, on threads of its own: it shows that it runs, reads names ahead of need
// while the program works on another core, and saves for --save-every.
#ifndef MEMQ_SERVER_CHORES_H
#define MEMQ_SERVER_CHORES_H

#include <stdbool.h>

#include "memq/recording/arena/basics.h"

bool chores_start_pulse(void);

// Once the service runs.
void chores_start(void);

void chores_read_names(void);

// Waits for a save in progress, and begins no other.
void chores_stop(void);

#endif
