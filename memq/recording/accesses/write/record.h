// The hot path: records an access, finding its object by its window, else the shadow, else the address map.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"

// Records an access at `address` by the dynamic access site that has `window`, once window_count_plain_hit
// has failed.
typedef void access_handler(uint64_t address, struct window *window);

access_handler *access_handler_for(const struct access_site *access_site);

// Tries that test, and then the handler.
void access_record(uint64_t address, struct window *window, access_handler *on_miss);

void access_record_guarded(uint64_t address, uint32_t access_site);

// Records the kernel's access to one buffer, by the `access_site` of that direction at a system call.
void access_record_kernel(uint64_t address, uint64_t size, uint32_t access_site);

// Takes note of a change to `accounting.is_counting_off`.
void access_counting_changed(void);
