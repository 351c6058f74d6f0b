// The names of C++ and Rust can be thousands of characters long. What is printed for people elides the most
// of that.
#ifndef MEMQ_CLI_SHORT_NAMES_H
#define MEMQ_CLI_SHORT_NAMES_H

#include "picoql/print.h"

// Turns each long list of template arguments into `<...>`, in place. Returns the text.
char *elide_long_templates(char *text);

// Like picoql_print_result(), but a box has such lists elided. The other modes keep names whole.
bool print_with_short_names(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                            struct picoql_error *error);

#endif
