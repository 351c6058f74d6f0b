// Printing for people, who need not read the whole of a long name.
#pragma once

#include "picoql/print.h"

// Like picoql_print_result(), but a box has its names abridged. The other modes keep names whole.
bool print_with_short_names(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                            struct picoql_error *error);
