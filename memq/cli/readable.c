#include "memq/cli/readable.h"

#include <stdlib.h>

#include "memq/client/memory.h"
#include "memq/common/abridge.h"

bool is_listed(const char *word, const char *list) {
    for (size_t length; *(list += strspn(list, ", ")); list += length)
        if ((length = strcspn(list, ", ")) == strlen(word) && strncmp(list, word, length) == 0) return true;
    return false;
}

static bool may_have_list(struct picoql_value value) {
    return value.type == PICOQL_TEXT && strpbrk(value.bytes, "<(") && strlen(value.bytes) == value.size;
}

bool print_readable(FILE *out, enum picoql_mode mode, const struct picoql_result *result, const char *shares,
                    struct picoql_error *error) {
    size_t count = result->row_count * result->column_count;
    struct picoql_result shown = *result;
    shown.values = new_array(count, sizeof *shown.values);
    char **texts = new_array(count, sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        struct picoql_value value = result->values[i];
        if (mode == PICOQL_MODE_BOX && may_have_list(value)) texts[i] = abridge(new_text("%s", value.bytes));
        if (shares && value.type == PICOQL_REAL && is_listed(result->names[i % result->column_count], shares))
            texts[i] = new_text("%.1f%%", 100 * value.real);
        shown.values[i] = texts[i] ? picoql_text(texts[i]) : value;
    }
    bool printed = picoql_print_result(out, mode, &shown, error);
    for (size_t i = 0; i < count; i++) free(texts[i]);
    free(texts);
    free(shown.values);
    return printed;
}
