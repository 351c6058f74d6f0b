#include "memq/analyses/errors/memory/bounds.h"

#include "memq/analyses/errors/memory/stack.h"
#include "memq/options/recorder.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/validity/validity.h"

static struct ranges ignored;

static void ignore_listed(const HChar *list) {
    do {
        Addr start = 0, last = 0;
        if (!VG_(parse_Addr)(&list, &start) || *list++ != '-' || !VG_(parse_Addr)(&list, &last) ||
            last < start || (*list && *list != ','))
            VG_(fmsg_bad_option)
        ("--ignore-ranges", "Give ranges such as 0x1000-0x1fff, with commas between.\n");
        bounds_set_ignored(start, bounds_end(last, 1), true);
    } while (*list++);
}

void bounds_init(void) {
    for (const struct option_value *list = NULL; (list = recorder_option_next("ignore-ranges", list));)
        ignore_listed(list->text);
}

// The dead part of a stack is undefined, and comes before the rest.
uint64_t bounds_accessible_end(uint64_t start, uint64_t end) {
    while ((start = validity_skip(start, end, BYTE_DEFINED)) < end) {
        enum validity_state state = validity_state_at(start);
        if (state == BYTE_INACCESSIBLE || (state == BYTE_UNDEFINED && stack_is_dead(start))) break;
        start = validity_skip(start, end, state);
    }
    return start;
}

void bounds_set_ignored(uint64_t start, uint64_t end, bool is_ignored) {
    if (is_ignored)
        ranges_paint(&ignored, start, end, 0);
    else
        ranges_erase(&ignored, start, end);
}

bool bounds_is_ignored(uint64_t address) {
    return ranges_find(&ignored, address) || stack_is_ignored(address);
}
