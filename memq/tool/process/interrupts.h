// Notices SIGINT and SIGTERM while the program is paused, and leaves them for the program to receive.
#pragma once

#include "memq/recording/arena/basics.h"

void interrupts_watch(void);

// Starts to watch, if need be.
bool interrupts_arrived(void);

// Stops watching.
void interrupts_pass_on(void);
