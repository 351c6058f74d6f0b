// Gives slabs their memory and their slots, and takes both back.
//
// A slab can be taken apart while a few of its blocks still live. These are **remnants**: each keeps its
// address and its slot, and is an object by itself from then on, as a large block is. A later slab, of any
// class, is laid out in the gaps between them.
#pragma once

#include "memq/tool/heap/slabs.h"

// Makes a slab whose blocks are the class's vacant ones, unless the program is out of memory.
bool slab_memory_add(unsigned class);

// Puts the slab's memory into the quarantine. No block of it may be on a list of vacant ones.
void slab_memory_remove(const struct slab *slab, uint64_t due);

// How many of its blocks live; or -1 if one of those cannot become a remnant.
int slab_memory_count_live(const struct slab *slab);

// For the quarantine, when the memory of a slab or of a remnant is due.
void slab_memory_recycle(uint64_t address);
void slab_memory_recycle_remnant(uint64_t address);

// Of a block of this heap that is in no slab: whether it is a remnant.
bool slab_memory_has_remnant(uint64_t address);

// The remnant at `address` has just ended.
void slab_memory_end_remnant(uint64_t address, uint64_t size, uint64_t due);
