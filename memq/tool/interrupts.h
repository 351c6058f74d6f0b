// Notices SIGINT and SIGTERM while the program is paused, and leaves them for the program to receive.
#ifndef MEMQ_TOOL_INTERRUPTS_H
#define MEMQ_TOOL_INTERRUPTS_H

#include "memq/tool/valgrind.h"

void interrupts_watch(void);

// Starts to watch, if need be.
bool interrupts_arrived(void);

// Stops watching.
void interrupts_pass_on(void);

#endif
