// The parts of `notices` that have files of their own.
#ifndef MEMQ_TABLES_NOTICES_H
#define MEMQ_TABLES_NOTICES_H

#include "memq/tables/analyses.h"

// Running out of memory must fail the table, or a missing notice would pass for none.
void notices_fail_unless(struct notices *notices, bool has_succeeded);

void notices_add_about_heap(struct notices *notices);
void notices_add_about_run(struct notices *notices);
void notices_add_about_debug_info(struct notices *notices);

#endif
