// Keeps what each thread has done to a shared line, while another thread has the line.
#pragma once

#include "memq/analyses/flow/state.h"

// Returns its index in SHARED_LINES.
uint32_t sharers_add_line(const struct cache_line *line, uint64_t address);

// `use` names its thread.
void sharers_keep(const struct shared_line *shared, const struct line_use *use);

// What was last kept for the thread, or NULL. From now on the thread is among the line's sharers.
const struct line_use *sharers_find(const struct shared_line *shared, uint32_t thread);
