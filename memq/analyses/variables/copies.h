// Tells the code that copies or moves whole objects from the code that uses their fields.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"

// Whether the access site is in memcpy, a copy or move constructor, or a container's relocation. Uses the
// binaries.
bool copies_objects(const struct access_site *access_site);
