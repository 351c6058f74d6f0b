// Opens, moves and closes windows.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"
#include "memq/recording/heap/objects.h"
#include "memq/recording/shadow/write/shadow.h"

// These are false if the access lies outside the window. The first is the test that translated code has
// inline.
hot_inline bool window_count_plain_hit(struct window *window, uint64_t address) {
    if (unlikely(address - window->start >= window->width)) return false;
    window->hits++;
    return true;
}

hot_inline bool window_count_stamped_hit(struct window *window, uint64_t address, uint64_t size,
                                         enum access_mode mode) {
    if (!(mode & MODE_WRITE) || (address ^ WINDOW_STAMPS) - window->start >= window->width) return false;
    window->hits++;
    stack_writes_stamp(address, size);
    return true;
}

hot_inline bool window_count_hit(struct window *window, uint64_t address, uint64_t size,
                                 enum access_mode mode) {
    return window_count_plain_hit(window, address) || window_count_stamped_hit(window, address, size, mode);
}

uint32_t windows_add(uint32_t access_site);

// Moves a window that has run out of patience to around `address`, where its access site has just been
// recorded.
void windows_move(struct window *window, uint64_t address);

void windows_close_on(struct object *object);
void windows_close_all(void);
