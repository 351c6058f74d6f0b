// Windows: the fastest way to record an access.
//
// Each dynamic point has a window on some bytes of one object whose state its accesses can no longer
// change: bytes already read, for a point that reads, or any bytes of an object without states. An access
// inside only counts a hit. The hits go to the object and the pair when the window closes, which it must
// before those bytes change owner or state; until then, readers add them.
#ifndef MEMQ_PROFILE_WINDOWS_H
#define MEMQ_PROFILE_WINDOWS_H

#include "memq/profile/code.h"
#include "memq/profile/objects.h"
#include "memq/profile/stack_writes.h"

#define WINDOWS REGION(struct window, REGION_WINDOWS)
#define WINDOW_COUNT REGION_LENGTH(struct window, REGION_WINDOWS)

// By slot, for objects with OBJECT_HAS_WINDOWS: the first window on it.
#define FIRST_WINDOWS REGION(uint32_t, REGION_FIRST_WINDOWS)

struct window {
    uint64_t start;
    uint64_t width;  // how many addresses from `start` on an access may begin at; 0 while closed
    uint64_t hits;
    uint32_t point;
    uint16_t misses_left;    // before it is moved
    uint16_t patience : 15;  // how many that was after the last move
    uint16_t is_on_stack : 1;
};

// False if the access lies outside the window.
hot_inline bool window_count_hit(struct window *window, uint64_t address, uint64_t size,
                                 enum access_mode mode) {
    if (unlikely(address - window->start >= window->width)) return false;
    window->hits++;
    if (mode & MODE_WRITE && window->is_on_stack) stack_writes_stamp(address, size);
    return true;
}

// The part of a window that a hit does not need, at the same index.
#define WINDOW_LINKS REGION(struct window_link, REGION_WINDOW_LINKS)

struct window_link {
    uint32_t slot;  // SLOT_NONE while closed
    uint32_t previous, next;
};

// From now on, windows also keep off unwritten bytes and off memory that no object holds.
void windows_avoid_errors(void);

uint32_t windows_add(uint32_t point);

// Moves a window that has run out of patience to around `address`, where its point has just been recorded.
void windows_move(struct window *window, uint64_t address);

void windows_close_on(struct object *object);
void windows_close_all(void);

// Adds the hits of the windows on an object.
void windows_add_hits(const struct object *object, struct counts *counts);

#endif
