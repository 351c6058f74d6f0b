// Small things that all of the library uses.
#ifndef PICOQL_BASE_BASE_H
#define PICOQL_BASE_BASE_H

#include <stdarg.h>
#include <time.h>

#include "picoql/error.h"

#define PICOQL_COUNT(array) (sizeof(array) / sizeof *(array))

bool picoql_vfail(struct picoql_error *error, enum picoql_error_kind kind, const char *format,
                  va_list arguments) __attribute__((format(printf, 3, 0)));

static inline bool picoql_out_of_memory(struct picoql_error *error) {
    picoql_fail(error, PICOQL_ERROR_FAILED, "out of memory");
    return false;
}

static inline double picoql_clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double picoql_now(void) { return picoql_clock_seconds(CLOCK_MONOTONIC); }

// Up to a tick behind picoql_now, and several times cheaper.
static inline double picoql_roughly_now(void) { return picoql_clock_seconds(CLOCK_MONOTONIC_COARSE); }

static inline double picoql_min(double a, double b) { return a < b ? a : b; }

#endif
