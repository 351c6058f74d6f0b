// Runs SQL text a statement at a time, printing each result.
#pragma once

#include "memq/client/script.h"
#include "memq/client/target.h"

struct printer {
    struct target *target;
    FILE *out;
    enum picoql_mode mode;
    bool timer;
};

// Both stop at the first error, report it, and return an exit status.
int print_statements(const struct printer *printer, const struct source *source);
int print_script(const struct printer *printer, const struct script *script);
