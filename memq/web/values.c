#include "memq/web/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

#include "memq/cli/printable.h"
#include "memq/client/memory.h"
#include "picoql/json.h"

#define MAX_SAFE_INTEGER ((INT64_C(1) << 53) - 1)
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static json_t *decode(const char *text, size_t size) {
    locale_t callers_locale = uselocale(utf8_locale());
    char *valid = new_array(size, sizeof REPLACEMENT_CHARACTER - 1), *out = valid;
    for (const char *end = text + size; text < end;) {
        wchar_t code = 0;
        ssize_t length = *text & 0x80 ? (ssize_t)mbrtowc(&code, text, end - text, &(mbstate_t){0}) : 1;
        bool is_valid = length > 0 && code <= 0x10FFFF;
        out = is_valid ? mempcpy(out, text, length)
                       : mempcpy(out, REPLACEMENT_CHARACTER, sizeof REPLACEMENT_CHARACTER - 1);
        text += is_valid ? length : 1;
    }
    uselocale(callers_locale);
    json_t *json = json_stringn_nocheck(valid, out - valid);
    free(valid);
    return json;
}

json_t *value_to_json(struct picoql_value value) {
    if (value.type == PICOQL_TEXT) return allocated(decode(value.bytes, value.size));
    if (value.type == PICOQL_REAL && isinf(value.real))
        return allocated(json_string(value.real > 0 ? "Inf" : "-Inf"));
    if (value.type == PICOQL_INTEGER &&
        (value.integer > MAX_SAFE_INTEGER || value.integer < -MAX_SAFE_INTEGER))
        return allocated(json_pack("{so}", "int", json_sprintf("%" PRId64, value.integer)));
    return allocated(picoql_value_to_json(value));
}

json_t *text_to_json(const char *text) { return value_to_json(picoql_text(text)); }

json_t *error_to_json(const struct picoql_error *error) {
    char *message = *error->suggestion ? new_text("%s; did you mean %s?", error->message, error->suggestion)
                                       : new_text("%s", error->message);
    json_t *json = json_pack("{s{ssso}}", "error", "kind", picoql_error_kind_name(error->kind), "message",
                             text_to_json(message));
    free(message);
    return allocated(json);
}

bool value_from_json(json_t *json, struct picoql_value *value) {
    const char *digits = json_string_value(json_object_get(json, "int"));
    if (!digits) return picoql_value_from_json(json, value);
    char *end;
    errno = 0;
    *value = picoql_integer(strtoll(digits, &end, 10));
    return *digits && !*end && !errno;
}
