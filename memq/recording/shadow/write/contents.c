#include "memq/recording/shadow/write/contents.h"

struct contents_observer *contents_observers;

void contents_observe(struct contents_observer *observer) {
    observer->next = contents_observers;
    contents_observers = observer;
}

void contents_resized(uint64_t to, uint64_t size, uint64_t from, uint64_t old_size) {
    uint64_t kept = min_u64(size, old_size);
    contents_renewed(to == from ? to + kept : to, to + size);
    for (struct contents_observer *each = contents_observers; each && to != from; each = each->next)
        each->on_moved(to, from, kept);
}
