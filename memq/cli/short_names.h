// Printing for people, who need not read the whole of a long name.
#ifndef MEMQ_CLI_SHORT_NAMES_H
#define MEMQ_CLI_SHORT_NAMES_H

#include "picoql/print.h"

// Like picoql_print_result(), but a box has its names abridged. The other modes keep names whole.
bool print_with_short_names(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                            struct picoql_error *error);

#endif
