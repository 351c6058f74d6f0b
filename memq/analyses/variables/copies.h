// Tells the code that copies or moves whole objects from the code that uses their fields.
#ifndef MEMQ_ANALYSES_VARIABLES_COPIES_H
#define MEMQ_ANALYSES_VARIABLES_COPIES_H

#include "memq/recording/accesses/basic_blocks.h"

// Whether the point is in memcpy, a copy or move constructor, or a container's relocation. Uses the binaries.
bool copies_objects(const struct point *point);

#endif
