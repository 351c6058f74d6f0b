// Values and errors, between the client's SQLite and picoql.
#pragma once

#include <sqlite3.h>

#include "picoql/query.h"

struct picoql_value value_from_sqlite(sqlite3_value *value);
void value_return(sqlite3_context *context, struct picoql_value value);

// A whole real as the integer that it equals; any other value as it is.
struct picoql_value value_as_integer(struct picoql_value value);

// Adds a value to a hash. Values that SQL takes for equal add the same.
uint64_t value_hash(uint64_t hash, struct picoql_value value);

int error_code(const struct picoql_error *error);
void error_return(sqlite3_context *context, const struct picoql_error *error);
