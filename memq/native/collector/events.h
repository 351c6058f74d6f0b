// Records what one event says, at the time in NOW.
#pragma once

#include "memq/native/collector/sources.h"

void events_record(struct source *source, const struct event *event);

// The program has started another process.
void events_note_child(void);
