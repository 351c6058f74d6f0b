// Recognises containers that grow without realloc: they allocate a larger block, copy, and free the old one.
#pragma once

#include "memq/recording/heap/write/event.h"

// For a block that is being freed: whether a container has just moved out of it. If so, that is counted.
bool growth_note_free(struct heap_event event, const struct object_record *record);

// One container grows at both sites: see sites_family.
void growth_join_families(uint32_t one, uint32_t other);
