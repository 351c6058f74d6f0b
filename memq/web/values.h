// SQL values as JSON that JavaScript reads without loss. They are those of picoql/json.h, except that an
// integer beyond 2^53 is {"int": DIGITS}, an infinity is the text "Inf" or "-Inf", and bytes of text that are
// not UTF-8 become U+FFFD.
#pragma once

#include <jansson.h>

#include "picoql/error.h"
#include "picoql/value.h"

// These return new references.
json_t *value_to_json(struct picoql_value value);
json_t *text_to_json(const char *text);                   // NULL gives null.
json_t *error_to_json(const struct picoql_error *error);  // {"error": {"kind": ..., "message": ...}}

// The bytes belong to `json`, which can be read only once.
bool value_from_json(json_t *json, struct picoql_value *value);
