// The parts of `notices` that have files of their own.
#ifndef MEMQ_TABLES_NOTICES_H
#define MEMQ_TABLES_NOTICES_H

#include "memq/analyses/tables.h"

void notices_add_about_run(struct notices *notices);
void notices_add_about_debug_info(struct notices *notices);

#endif
