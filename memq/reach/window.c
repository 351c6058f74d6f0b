#include "memq/reach/window.h"

enum { SMALLEST_PAGE = 4096 };

size_t window_move(struct window *window, const struct reach_callbacks *callbacks, uint64_t address,
                   uint64_t limit) {
    window->start = address;
    window->is_hole = true;
    if (callbacks->next_touched) {
        window->end = callbacks->next_touched(callbacks->context, address, limit) / WORD_SIZE * WORD_SIZE;
        if (window->end > address) return 0;
    }
    size_t wanted = limit - address < WINDOW_SIZE ? limit - address : WINDOW_SIZE;
    size_t size = callbacks->read(callbacks->context, address, window->words, wanted) / WORD_SIZE * WORD_SIZE;
    uint64_t rest_of_page = SMALLEST_PAGE - address % SMALLEST_PAGE;
    window->is_hole = size == 0;
    window->end = address + (size ? size : rest_of_page < wanted ? rest_of_page : wanted);
    return size;
}
