// Printing for people, who need not read the whole of a long name or of a fraction.
#pragma once

#include "picoql/print.h"

// Like picoql_print_result(), but a box has its names abridged, and the columns that `shares` lists become
// percentages. `shares` may be NULL.
bool print_readable(FILE *out, enum picoql_mode mode, const struct picoql_result *result, const char *shares,
                    struct picoql_error *error);

// Whether `word` is in `list`, whose words have commas or blanks between them.
bool is_listed(const char *word, const char *list);
