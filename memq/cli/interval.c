#include "memq/cli/interval.h"

#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "memq/client/memory.h"

bool interval_parse(const char *text, double *seconds, struct picoql_error *error) {
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds >= 0.001 && *seconds <= 86400) return true;
    return picoql_fail(error, PICOQL_ERROR_FAILED, "'%s' is not a number of seconds from 0.001 to 86400",
                       text);
}

double interval_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

char *interval_text(double seconds) {
    if (!(seconds >= 10 && seconds < INT32_MAX)) return new_text("%.2g s", seconds);
    int whole = (int)seconds;
    if (whole < 60) return new_text("%d s", whole);
    if (whole < 3600) return new_text("%d min %d s", whole / 60, whole % 60);
    return new_text("%d h %d min", whole / 3600, whole / 60 % 60);
}

void interval_sleep(double seconds) { poll(NULL, 0, (int)(seconds * 1000)); }
