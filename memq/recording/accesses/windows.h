// Windows: the fastest way to record an access.
//
// A dynamic access site's window is a range of one object whose byte states that access cannot change: bytes
// already read for a load, already written for a store, or any bytes of an object without states. An access
// inside only counts a hit. The window must close before those bytes change owner or state, and then gives
// its hits to the object and to pairs.h. Until then, readers add them.
#pragma once

#include "memq/recording/arena/arena.h"

#define WINDOWS REGION(struct window, REGION_WINDOWS)
#define WINDOW_COUNT REGION_LENGTH(struct window, REGION_WINDOWS)

// By slot, for objects with OBJECT_HAS_WINDOWS: the first window on it.
#define FIRST_WINDOWS REGION(uint32_t, REGION_FIRST_WINDOWS)

// Set in the `start` of a store's window on a stack. Each hit there needs a stamp, so the plain test must
// fail.
#define WINDOW_STAMPS (1ULL << 63)

struct window {
    uint64_t start;
    uint64_t width;  // how many addresses from `start` on an access may begin at; 0 while closed
    uint64_t hits;
    uint32_t access_site;
    uint16_t misses_left;  // before it is moved
    uint16_t patience;     // how many that was after the last move
};

// The part of a window that a hit does not need, at the same index.
#define WINDOW_LINKS REGION(struct window_link, REGION_WINDOW_LINKS)

struct window_link {
    uint32_t slot;  // SLOT_NONE while closed
    uint32_t previous, next;
};
