// Follows fork, exec, exit and a change of user.
#pragma once

#include "memq/native/preload/entry.h"

// Looks up the functions that it interposes.
void lifecycle_init(void);

// Registers its handlers. That takes libc's locks, so it cannot be done within a call of malloc.
void lifecycle_register(void);

// A request after which the collector may look at the program's memory. Signals wait meanwhile. For the last
// two arguments, see unwinder_publish_registers.
bool lifecycle_stop_for(enum request request, uint64_t argument, struct arch_frame caller,
                        uint64_t outermost);

// Waits for a collector to say on `socket` that it has filled in the channel, and closes that.
bool lifecycle_await_collector(int socket);
