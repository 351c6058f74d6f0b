// Records the accesses whose object is not known until they run. This is the hot path.
#ifndef MEMQ_PROFILE_ACCESS_H
#define MEMQ_PROFILE_ACCESS_H

#include "memq/profile/windows.h"

// Records an access at `address` by the dynamic point that has `window`.
typedef void access_recorder(uint64_t address, struct window *window);

access_recorder *access_recorder_for(const struct point *point);

void access_record_guarded(uint64_t address, uint32_t point);

// Records the kernel's access to one buffer, by the `point` of that direction at a system call.
void access_record_kernel(uint64_t address, uint64_t size, uint32_t point);

// Takes note of a change to `tally.is_counting_off`.
void access_counting_changed(void);

#endif
