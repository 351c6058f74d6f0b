// Records the accesses whose object is not known until they run. This is the hot path.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"

// Records an access at `address` by the dynamic point that has `window`.
typedef void access_handler(uint64_t address, struct window *window);

access_handler *access_handler_for(const struct point *point);

void access_record_guarded(uint64_t address, uint32_t point);

// Records the kernel's access to one buffer, by the `point` of that direction at a system call.
void access_record_kernel(uint64_t address, uint64_t size, uint32_t point);

// Takes note of a change to `tally.is_counting_off`.
void access_counting_changed(void);
