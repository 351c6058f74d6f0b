#include "memq/cli/interval.h"

#include <poll.h>
#include <stdlib.h>

bool interval_parse(const char *text, double *seconds, struct picoql_error *error) {
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds >= 0.001 && *seconds <= 86400) return true;
    return picoql_fail(error, PICOQL_ERROR_FAILED, "'%s' is not a number of seconds from 0.001 to 86400",
                       text);
}

void interval_sleep(double seconds) { poll(NULL, 0, (int)(seconds * 1000)); }
