#include "memq/sqlite/values.h"

struct picoql_value value_from_sqlite(sqlite3_value *value) {
    const void *bytes;
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return picoql_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return picoql_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        bytes = sqlite3_value_text(value);
        return bytes ? picoql_text_n(bytes, sqlite3_value_bytes(value)) : picoql_null();
    case SQLITE_BLOB:
        bytes = sqlite3_value_blob(value);
        return picoql_blob(bytes ? bytes : "", sqlite3_value_bytes(value));
    default: return picoql_null();
    }
}

void value_return(sqlite3_context *context, struct picoql_value value) {
    switch (value.type) {
    case PICOQL_NULL: break;
    case PICOQL_INTEGER: sqlite3_result_int64(context, value.integer); break;
    case PICOQL_REAL: sqlite3_result_double(context, value.real); break;
    case PICOQL_TEXT: sqlite3_result_text(context, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    case PICOQL_BLOB: sqlite3_result_blob(context, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    }
}

struct picoql_value value_as_integer(struct picoql_value value) {
    bool is_whole = value.type == PICOQL_REAL && value.real >= -0x1p63 && value.real < 0x1p63 &&
                    value.real == (double)(int64_t)value.real;
    return is_whole ? picoql_integer((int64_t)value.real) : value;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

uint64_t value_hash(uint64_t hash, struct picoql_value value) {
    value = value_as_integer(value);
    hash = mix(hash, value.type + 1);
    if (value.type == PICOQL_NULL) return hash;
    if (value.type == PICOQL_INTEGER || value.type == PICOQL_REAL) return mix(hash, value.integer);
    for (uint32_t i = 0; i < value.size; i++) hash = mix(hash, (unsigned char)value.bytes[i]);
    return mix(hash, value.size);
}

int error_code(const struct picoql_error *error) {
    return error->kind == PICOQL_ERROR_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}

void error_return(sqlite3_context *context, const struct picoql_error *error) {
    sqlite3_result_error(context, error->message, -1);
    sqlite3_result_error_code(context, error_code(error));
}
