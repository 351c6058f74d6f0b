// Reads a column of a row. Inline, since it runs for every value of every scan.
#ifndef PICOQL_VTAB_COLUMN_H
#define PICOQL_VTAB_COLUMN_H

#include <math.h>

#include "picoql/table.h"

// Through memcpy, since a member of a packed structure may be unaligned.
#define PICOQL_LOAD(type, address) (*(type *)memcpy(&(type){0}, (address), sizeof(type)))

static inline struct picoql_value picoql_read_integer(const struct picoql_column *column,
                                                      const char *member) {
    uint64_t bits;
    switch (column->size) {
    case 1: bits = PICOQL_LOAD(uint8_t, member); break;
    case 2: bits = PICOQL_LOAD(uint16_t, member); break;
    case 4: bits = PICOQL_LOAD(uint32_t, member); break;
    default: bits = PICOQL_LOAD(uint64_t, member);
    }
    unsigned spare = 64 - 8 * column->size;
    if (column->has_sentinel && bits << spare == (uint64_t)column->sentinel << spare) return picoql_null();
    return picoql_integer(column->storage == PICOQL_STORED_SIGNED_ ? (int64_t)(bits << spare) >> spare
                                                                   : (int64_t)bits);
}

// A column that fails reads as NULL, and leaves its message in the run's error.
static inline __attribute__((always_inline)) struct picoql_value
picoql_read_column(const struct picoql_column *column, struct picoql_scan *scan, const void *row) {
    const char *member = (const char *)row + column->offset;
    struct picoql_value value;
    switch (column->storage) {
    case PICOQL_STORED_SIGNED_:
    case PICOQL_STORED_UNSIGNED_: return picoql_read_integer(column, member);
    case PICOQL_STORED_POINTER_: return picoql_text(PICOQL_LOAD(const char *, member));
    case PICOQL_STORED_CHARS_: return picoql_text_n(member, strnlen(member, column->size));
    case PICOQL_STORED_FLOATING_:
        value = picoql_real(column->size == sizeof(float) ? PICOQL_LOAD(float, member)
                                                          : PICOQL_LOAD(double, member));
        break;
    default:
        value = column->compute ? column->compute(scan->context, row)
                                : column->compute_column(scan->context, row, column);
        if (value.type == PICOQL_NULL && value.size) {
            picoql_scan_fail(scan, "%s", value.bytes);
            return picoql_null();
        }
    }
    return value.type == PICOQL_REAL && isnan(value.real) ? picoql_null() : value;
}

#endif
