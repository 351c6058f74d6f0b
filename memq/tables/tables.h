// memq's schema: the tables over the arena, and the views in sql/schema over those.
//
// A table whose name starts with '_' stores ids, and a view of the same name without it adds the Place.
#pragma once

#include "picoql/schema.h"

// To add a table, declare it in a file under this folder and name it here. They are saved in this order.
// clang-format off
#define MEMQ_TABLES(X) \
    X(objects) X(process) X(analyses) X(modules) X(threads) X(thread_allocators) X(functions) X(call_edges) \
    X(lines) X(accesses) X(basic_blocks) X(places) X(frames) X(stacks) X(sites) X(sizes) \
    X(realloc_sizes) X(shadow) X(timeline) X(site_timeline) X(timeline_peaks) X(site_timeline_peaks) \
    X(phases) X(leaks) X(pointers) X(notices) X(lifetimes) X(inlined_work) X(inlined_functions) \
    X(intensity) X(ancestry)
// clang-format on

#define DECLARE_TABLE(name) extern const struct picoql_table name##_table;
MEMQ_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE

struct picoql_schema *tables_create_schema(struct picoql_error *error);

// A thread's function for the time of a save: while the long table of objects is written, it works out the
// tables that take longest.
void *tables_work_ahead(void *unused);
