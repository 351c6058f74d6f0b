#include "memq/tool/traces/watchpoints.h"

#include "memq/tool/valgrind/valgrind.h"

#include <pub_tool_gdbserver.h>

struct address_filter watchpoints_filter;
bool watchpoints_are_possible;

static unsigned count;

static Bool change(PointKind kind, Bool inserts, Addr address, SizeT size) {
    (void)kind;
    if (inserts) {
        count++;
        address_filter_add(&watchpoints_filter, address, address + size);
    } else if (count && !--count) {
        watchpoints_filter = (struct address_filter){0};
    }
    return True;
}

void watchpoints_register(void) { VG_(needs_watchpoint)(change); }

bool watchpoints_exist(void) { return count; }

void watchpoints_check(uint64_t address, uint64_t size, uint64_t direction) {
    if (count) VG_(is_watched)
    (direction == WRITE ? write_watchpoint : read_watchpoint, address, min_u64(size, INT32_MAX));
}
