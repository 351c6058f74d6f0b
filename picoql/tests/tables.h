// The fixture's schema. Every table but `flows` has the same rows, reached in a different way.
#ifndef PICOQL_TESTS_TABLES_H
#define PICOQL_TESTS_TABLES_H

#include "picoql/table.h"

extern const struct picoql_table *const test_tables[];
extern const char *const test_views[];

#endif
