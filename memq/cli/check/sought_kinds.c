#include "memq/cli/check/sought_kinds.h"

#include <jansson.h>
#include <string.h>

#include "memq/client/memory.h"
#include "picoql/token.h"

struct reading {
    json_t *terms;
    const char *comparison;  // that the next value belongs to; NULL if it is only ruled out
    bool is_in_list, follows_kind, opens_condition, has_selected, has_alternative;
    int mentions;  // of `findings`
};

static bool is(struct picoql_token token, const char *word) {
    size_t length = token.end - token.start, quote = length > 2 && strchr("\"`[", *token.start);
    return length - 2 * quote == strlen(word) && strncasecmp(token.start + quote, word, strlen(word)) == 0;
}

// A parameter is one token with its sign.
static struct picoql_token token_at(const char *text) {
    struct picoql_token token = picoql_token_skip_blanks(text);
    if (token.kind == PICOQL_TOKEN_OTHER && strchr(":@$", *token.start))
        token.end = picoql_token_at(token.end).end;
    return token;
}

// A string or a parameter, else NULL.
static json_t *value_of(struct picoql_token token, const struct script *script) {
    if (*token.start == '\'' && token.end - token.start >= 2)
        return json_stringn(token.start + 1, token.end - token.start - 2);
    for (size_t i = 0; strchr(":@$", *token.start) && i < script->param_count; i++)
        if (script->params[i].value.type == PICOQL_TEXT &&
            is((struct picoql_token){.start = token.start + 1, .end = token.end}, script->params[i].name))
            return json_stringn(script->params[i].value.bytes, script->params[i].value.size);
    return NULL;
}

// Each sign of an operator is a token of its own.
static void read_token(struct reading *reading, struct picoql_token token, struct picoql_token before) {
    bool is_pattern = is(token, "GLOB") || is(token, "LIKE"), is_negative = !reading->comparison;
    if (is(token, "NOT") || strchr("!<", *token.start)) {
        reading->comparison = NULL;
    } else if (is_pattern && reading->follows_kind && !is_negative) {
        reading->comparison = is(token, "GLOB") ? "GLOB" : "LIKE";
    } else if (!(is_pattern || is(token, "IN") || strchr("=>", *token.start) || reading->is_in_list ||
                 (*token.start == '(' && is(before, "IN")))) {
        reading->comparison = "=";
    }
    reading->is_in_list =
        *token.start == '(' ? is(before, "IN") : reading->is_in_list && strchr(",':@$", *token.start);
    reading->has_selected |= reading->follows_kind && reading->opens_condition &&
                             (is_pattern || is(token, "IN") || *token.start == '=');
    reading->follows_kind = is(token, "kind");
    if (!reading->follows_kind && *token.start != '.' && *picoql_token_skip_blanks(token.end).start != '.')
        reading->opens_condition = is(token, "WHERE") || is(token, "AND");
    reading->has_alternative |= is(token, "OR") || is(token, "CASE");
    reading->mentions += is(token, "findings") && *picoql_token_skip_blanks(token.end).start != '.';
}

struct sought_kinds sought_kinds_find(const char *text, const struct script *script) {
    struct reading reading = {.terms = allocated(json_array()), .comparison = "="};
    for (struct picoql_token token = token_at(text), before = token; token.kind != PICOQL_TOKEN_END;
         before = token, token = token_at(token.end)) {
        json_t *value = reading.comparison ? value_of(token, script) : NULL;
        if (value) json_array_append_new(reading.terms, json_pack("[so]", reading.comparison, value));
        read_token(&reading, token, before);
    }
    char *terms = allocated(json_dumps(reading.terms, JSON_COMPACT));
    json_decref(reading.terms);
    return (struct sought_kinds){terms,
                                 reading.has_selected && !reading.has_alternative && reading.mentions == 1};
}
