#include "memq/cli/short_names.h"

#include <stdlib.h>

#include "memq/client/memory.h"
#include "memq/common/abridge.h"

static bool may_have_list(struct picoql_value value) {
    return value.type == PICOQL_TEXT && strpbrk(value.bytes, "<(") && strlen(value.bytes) == value.size;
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
        if (may_have_list(value)) texts[i] = abridge(new_text("%s", value.bytes));
        shortened.values[i] = texts[i] ? picoql_text(texts[i]) : value;
    }
    bool printed = picoql_print_result(out, mode, &shortened, error);
    for (size_t i = 0; i < count; i++) free(texts[i]);
    free(texts);
    free(shortened.values);
    return printed;
}
