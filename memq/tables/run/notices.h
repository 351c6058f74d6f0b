// The parts of `notices` that have files of their own.
#pragma once

#include "memq/tables/base/analyses.h"
#include "memq/tables/base/snapshot.h"

// Running out of memory must fail the table, or a missing notice would pass for none.
void notices_fail_unless(struct notices *notices, bool has_succeeded);

void notices_add_about_heap(struct notices *notices);
void notices_add_about_pools(struct notices *notices);
void notices_add_about_run(const struct snapshot *snapshot, struct notices *notices);
void notices_add_about_debug_info(struct notices *notices);
void notices_add_about_traces(struct notices *notices);
