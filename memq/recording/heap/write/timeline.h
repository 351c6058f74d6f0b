// Adds the timeline's rows, and phases.
#pragma once

#include "memq/recording/heap/heap.h"

void timeline_init(void);

// The heap has just grown past `recent_max_bytes`.
void timeline_note_rise(uint64_t time);

void timeline_end_interval(uint64_t time);

// Ends the open interval if that is due. Each event does so, and a recorder should now and then between
// events.
hot_inline void timeline_catch_up(uint64_t time) {
    if (unlikely(time >= TIMELINE->next_at)) timeline_end_interval(time);
}

// `counts` are those of the whole run so far.
void timeline_begin_phase(const char *name, uint64_t time, const struct counts *counts);
