// Opens, moves and closes windows.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/accesses/windows.h"
#include "memq/recording/heap/objects.h"
#include "memq/recording/shadow/write/shadow.h"

// False if the access lies outside the window.
hot_inline bool window_count_hit(struct window *window, uint64_t address, uint64_t size,
                                 enum access_mode mode) {
    if (unlikely(address - window->start >= window->width)) return false;
    window->hits++;
    if (mode & MODE_WRITE && window->is_on_stack) stack_writes_stamp(address, size);
    return true;
}

uint32_t windows_add(uint32_t access_site);

// Moves a window that has run out of patience to around `address`, where its access site has just been
// recorded.
void windows_move(struct window *window, uint64_t address);

void windows_close_on(struct object *object);
void windows_close_all(void);
