#include "memq/cli/short_names.h"

#include <ctype.h>
#include <stdlib.h>

#include "memq/client/memory.h"

enum { LONGEST_TEMPLATE = 24 };

static bool is_part_of_name(unsigned char byte) { return isalnum(byte) || byte == '_' || !isascii(byte); }

// The `<` of a comparison, of `operator<` and of Rust's `<T as Trait>` opens no arguments.
static bool opens_arguments(const char *text, const char *at) {
    if (*at != '<' || at == text || !is_part_of_name(at[-1])) return false;
    size_t length = strlen("operator");
    return (size_t)(at - text) < length || strncmp(at - length, "operator", length) != 0;
}

static const char *end_of_arguments(const char *at) {
    for (int depth = 0; *at && *at != '\n'; at++) {
        depth += *at == '<';
        if (*at == '>' && at[-1] != '-' && --depth == 0) return at;
    }
    return NULL;
}

char *elide_long_templates(char *text) {
    for (char *at = text; *at; at++) {
        const char *end = opens_arguments(text, at) ? end_of_arguments(at) : NULL;
        if (end && end - at - 1 > LONGEST_TEMPLATE) memmove(mempcpy(at, "<...", 4), end, strlen(end) + 1);
    }
    return text;
}

static bool may_have_template(struct picoql_value value) {
    return value.type == PICOQL_TEXT && strchr(value.bytes, '<') && strlen(value.bytes) == value.size;
}

bool print_with_short_names(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                            struct picoql_error *error) {
    if (mode != PICOQL_MODE_BOX) return picoql_print_result(out, mode, result, error);
    size_t count = result->row_count * result->column_count;
    struct picoql_result shortened = *result;
    shortened.values = new_array(count, sizeof *shortened.values);
    char **texts = new_array(count, sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        struct picoql_value value = result->values[i];
        if (may_have_template(value)) texts[i] = elide_long_templates(new_text("%s", value.bytes));
        shortened.values[i] = texts[i] ? picoql_text(texts[i]) : value;
    }
    bool printed = picoql_print_result(out, mode, &shortened, error);
    for (size_t i = 0; i < count; i++) free(texts[i]);
    free(texts);
    free(shortened.values);
    return printed;
}
