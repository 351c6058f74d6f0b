#include "picoql/json.h"

#include <math.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789abcdef";

static json_t *to_hex(const char *tag, struct picoql_value value) {
    size_t length = 2 * (size_t)value.size;
    char *hex = malloc(length + 1);
    if (!hex) return NULL;
    for (size_t i = 0; i < value.size; i++) {
        hex[2 * i] = DIGITS[(unsigned char)value.bytes[i] >> 4];
        hex[2 * i + 1] = DIGITS[value.bytes[i] & 15];
    }
    json_t *json = json_pack("{ss%}", tag, hex, length);
    free(hex);
    return json;
}

json_t *picoql_value_to_json(struct picoql_value value) {
    json_t *json;
    switch (value.type) {
    case PICOQL_INTEGER: return json_integer(value.integer);
    case PICOQL_REAL:
        if (isinf(value.real)) return json_pack("{ss}", "real", value.real > 0 ? "inf" : "-inf");
        return isnan(value.real) ? json_null() : json_real(value.real);
    case PICOQL_TEXT:
        json = json_stringn(value.bytes, value.size);
        return json ? json : to_hex("text", value);
    case PICOQL_BLOB: return to_hex("blob", value);
    default: return json_null();
    }
}

static int digit_value(char digit) { return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10; }

static bool from_hex(json_t *string, enum picoql_type type, struct picoql_value *value) {
    const char *hex = json_string_value(string);
    size_t length = json_string_length(string), size = length / 2;
    if (!hex || length % 2 || strspn(hex, "0123456789abcdefABCDEF") != length) return false;
    char *bytes = malloc(size + 1);
    if (!bytes) return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(digit_value(hex[2 * i]) << 4 | digit_value(hex[2 * i + 1]));
    bool ok = json_string_setn_nocheck(string, bytes, size) == 0;
    free(bytes);
    *value = (struct picoql_value){.type = type, .size = size, .bytes = json_string_value(string)};
    return ok;
}

static bool from_object(json_t *json, struct picoql_value *value) {
    const char *real = json_string_value(json_object_get(json, "real"));
    if (json_object_size(json) != 1) return false;
    if (real) {
        *value = picoql_real(*real == '-' ? -INFINITY : INFINITY);
        return strcmp(real + (*real == '-'), "inf") == 0;
    }
    return from_hex(json_object_get(json, "blob"), PICOQL_BLOB, value) ||
           from_hex(json_object_get(json, "text"), PICOQL_TEXT, value);
}

bool picoql_value_from_json(json_t *json, struct picoql_value *value) {
    if (!json) return false;
    switch (json_typeof(json)) {
    case JSON_OBJECT: return from_object(json, value);
    case JSON_ARRAY: return false;
    case JSON_STRING: *value = picoql_text_n(json_string_value(json), json_string_length(json)); break;
    case JSON_INTEGER: *value = picoql_integer(json_integer_value(json)); break;
    case JSON_REAL: *value = picoql_real(json_real_value(json)); break;
    case JSON_TRUE:
    case JSON_FALSE: *value = picoql_integer(json_is_true(json)); break;
    case JSON_NULL: *value = picoql_null(); break;
    }
    return true;
}
