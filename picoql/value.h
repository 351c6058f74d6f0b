// SQL values, and results made of them.
#ifndef PICOQL_VALUE_H
#define PICOQL_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum picoql_type { PICOQL_NULL, PICOQL_INTEGER, PICOQL_REAL, PICOQL_TEXT, PICOQL_BLOB };

// A value does not own its bytes. Those in a result or given to a sink are followed by a NUL.
struct picoql_value {
    enum picoql_type type;
    uint32_t size;  // of text or a blob, in bytes
    union {
        int64_t integer;
        double real;
        const char *bytes;
    };
};

static inline struct picoql_value picoql_null(void) {
    return (struct picoql_value){.type = PICOQL_NULL, .size = 0, .integer = 0};
}

static inline struct picoql_value picoql_integer(int64_t integer) {
    return (struct picoql_value){.type = PICOQL_INTEGER, .size = 0, .integer = integer};
}

static inline struct picoql_value picoql_real(double real) {
    return (struct picoql_value){.type = PICOQL_REAL, .size = 0, .real = real};
}

static inline struct picoql_value picoql_text_n(const char *text, size_t size) {
    return (struct picoql_value){.type = PICOQL_TEXT, .size = (uint32_t)size, .bytes = text};
}

// NULL gives NULL.
static inline struct picoql_value picoql_text(const char *text) {
    return text ? picoql_text_n(text, strlen(text)) : picoql_null();
}

static inline struct picoql_value picoql_blob(const void *bytes, size_t size) {
    return (struct picoql_value){.type = PICOQL_BLOB, .size = (uint32_t)size, .bytes = (const char *)bytes};
}

// What a computed column returns to fail the statement. `message` is copied at once.
static inline struct picoql_value picoql_failure(const char *message) {
    return (struct picoql_value){.type = PICOQL_NULL, .size = 1, .bytes = message};
}

// Text for a computed column: up to 4,095 bytes, valid until this thread's next call.
struct picoql_value picoql_textf(const char *format, ...) __attribute__((format(printf, 1, 2)));

// "NULL", "INTEGER", "REAL", "TEXT" or "BLOB".
const char *picoql_type_name(enum picoql_type type);

// Receives a result as it is made: `columns` once, then `row` for each row. A statement such as BEGIN has
// no columns. Arguments last for the call only. Either may be NULL; returning false cancels the statement.
struct picoql_sink {
    bool (*columns)(void *context, int count, const char *const *names);
    bool (*row)(void *context, int count, const struct picoql_value *values);
    void *context;
};

// A whole result, which owns its names and values. All zeros is an empty one.
struct picoql_result {
    int column_count;
    const char **names;
    size_t row_count;
    struct picoql_value *values;  // row after row
    struct picoql_result_storage *storage;
};

static inline const struct picoql_value *picoql_result_row(const struct picoql_result *result, size_t row) {
    return result->values + row * (size_t)result->column_count;
}

// The position of a column, or -1.
int picoql_result_column(const struct picoql_result *result, const char *name);

void picoql_result_deinit(struct picoql_result *result);

// Told how far a long job has come. `task` is a table's name, or empty; `total` is 0 when unknown.
struct picoql_progress {
    void (*report)(void *context, const char *task, uint64_t done, uint64_t total);
    void *context;
};

#ifdef __cplusplus
}
#endif

#endif
