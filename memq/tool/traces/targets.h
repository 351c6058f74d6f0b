// Finds the traced bytes among those that are written. The server says where each trace lies in static
// memory, and, when an object of a site is first written, where in that site's objects.
#pragma once

#include "memq/recording/traces/traces.h"

// A test that translated code makes before it calls a helper: `address - start < size`, which may wrap
// around. It holds for each access of up to FILTER_MARGIN bytes that could matter.
struct address_filter {
    uint64_t start, size;
};
enum { FILTER_MARGIN = 32 };

// Extends a filter that does not wrap around.
void address_filter_add(struct address_filter *filter, uint64_t start, uint64_t end);

// For stores in general, and for those that are relative to the stack pointer.
extern struct address_filter targets_filters[2];

// Asks about all traces that are on.
void targets_renew(void);

// The site's objects have another type.
void targets_forget_site(uint32_t site);

// Calls `visit` for each instance of a trace that overlaps [start, end).
typedef void target_visitor(uint32_t trace, uint64_t address, void *context);
void targets_visit(uint64_t start, uint64_t end, target_visitor *visit, void *context);
