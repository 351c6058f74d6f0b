// Keeps the records of freed objects.
#pragma once

#include "memq/recording/heap/objects.h"

// Call this while the object's byte states are still in the shadow.
void freed_keep(const struct object_record *record);
