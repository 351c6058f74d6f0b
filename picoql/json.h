// SQL values as JSON, with nothing lost. What JSON cannot say becomes an object: {"blob": HEX},
// {"text": HEX} for text that is not UTF-8, and {"real": "inf"} or "-inf". Commands can pass paths this way.
#ifndef PICOQL_JSON_H
#define PICOQL_JSON_H

#include <jansson.h>

#include "picoql/value.h"

#ifdef __cplusplus
extern "C" {
#endif

// A new reference, or NULL when memory runs out.
json_t *picoql_value_to_json(struct picoql_value value);

// False when `json` is NULL or no value. Booleans are 0 and 1. The bytes end with a NUL and belong to `json`,
// in which hex is decoded in place: read each value once.
bool picoql_value_from_json(json_t *json, struct picoql_value *value);

#ifdef __cplusplus
}
#endif

#endif
