#include "memq/cli/check/annotations.h"

#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/check/checkout.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

enum { PLACE_FILE, PLACE_LINE };  // The columns of _locate.sql.

struct location {
    const char *file;  // NULL if unknown.
    int64_t line;      // 0 if unknown.
};

// GitHub's runner decodes %NN, but only for the characters that would end the text.
static void write_for_github(FILE *out, const char *text, const char *encoded) {
    char *lines = printable_lines(text);
    for (const char *each = lines; *each; each++) {
        if (strchr(encoded, *each))
            fprintf(out, "%%%02X", *each);
        else
            fputc(*each, out);
    }
    free(lines);
}

// GitHub can show only a file of the repository.
static void write_workflow_command(FILE *out, struct location at, const char *rule, const char *message) {
    static const char in_property[] = "%\n:,", in_message[] = "%\n";
    char *file = at.file ? checkout_path(at.file) : NULL;
    fputs("::error ", out);
    if (file) {
        fputs("file=", out);
        write_for_github(out, file, in_property);
        if (at.line > 0) fprintf(out, ",line=%" PRId64, at.line);
        fputc(',', out);
    }
    fputs("title=memq ", out);
    write_for_github(out, rule, in_property);
    fputs("::", out);
    write_for_github(out, message, in_message);
    free(file);
}

static void write_diagnostic(FILE *out, struct location at, const char *rule, const char *message) {
    char *file = at.file ? checkout_path_from_here(at.file) : NULL;
    write_printable(out, file ? file : "memq", "");
    if (file && at.line > 0) fprintf(out, ":%" PRId64, at.line);
    char *text = new_text(": error: %s [%s]", message, rule);
    write_printable(out, text, "");
    free(text);
    free(file);
}

// What has no place in the program lies at its rule, unless that is a ready one.
static void write_annotation(FILE *out, enum annotation_form form, struct location at,
                             const struct rule *rule, const char *message) {
    char *rule_file = rule && !rules_find_ready(rule->file) ? realpath(rule->file, NULL) : NULL;
    if (!at.file && rule_file) at = (struct location){rule_file, rule->outcome.line};
    const char *name = rule && rule->name ? rule->name : "check";
    (form == ANNOTATE_GITHUB ? write_workflow_command : write_diagnostic)(out, at, name, message);
    fputc('\n', out);
    free(rule_file);
}

void annotate_outcome(FILE *out, enum annotation_form form, const struct rule *rule, const char *message) {
    write_annotation(out, form, (struct location){0}, rule, message);
}

static struct picoql_value value_in(const struct picoql_result *result, size_t row, const char *column) {
    int position = picoql_result_column(result, column);
    return position < 0 ? picoql_null() : picoql_result_row(result, row)[position];
}

// A library's frame is of no use in a review, so the first place in the checkout goes before it.
static struct location choose_place(const struct picoql_result *places) {
    struct location first = {0};
    for (size_t i = 0; i < places->row_count; i++) {
        const struct picoql_value *place = picoql_result_row(places, i);
        struct location at = {place[PLACE_FILE].bytes, place[PLACE_LINE].integer};
        char *path = checkout_path(at.file);
        bool is_ours = path;
        free(path);
        if (is_ours) return at;
        if (!first.file) first = at;
    }
    return first;
}

static bool find_places(struct target *target, const struct picoql_result *violations, size_t row,
                        struct picoql_result *places, struct picoql_error *error) {
    static const char *const columns[] = {"file", "line", "site", "site_id", "stack_id"};
    struct picoql_param params[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        params[i] = (struct picoql_param){columns[i], value_in(violations, row, columns[i])};
    struct picoql_query query = {.sql = sql_file_find(sql_rules_files, "_locate")->text,
                                 .params = params,
                                 .param_count = COUNT_OF(params)};
    return target_query(target, &query, places, error);
}

// As NAME=VALUE, without NULLs and without what the annotation starts with. The caller frees the text.
static char *describe_row(const struct picoql_result *violations, size_t row, struct location at) {
    struct picoql_value file = value_in(violations, row, "file");
    bool is_at_file = at.file && file.type == PICOQL_TEXT && strcmp(at.file, file.bytes) == 0;
    char *text;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    for (int i = 0; i < violations->column_count; i++) {
        struct picoql_value value = picoql_result_row(violations, row)[i];
        const char *name = violations->names[i];
        bool is_location = strcmp(name, "file") == 0 || strcmp(name, "line") == 0;
        if (value.type == PICOQL_NULL || (is_at_file && is_location)) continue;
        fprintf(out, "%s%s=", ftell(out) ? ", " : "", name);
        if (value.type == PICOQL_INTEGER) fprintf(out, "%" PRId64, value.integer);
        if (value.type == PICOQL_REAL) fprintf(out, "%.15g", value.real);
        if (value.type == PICOQL_TEXT) fputs(value.bytes, out);
        if (value.type == PICOQL_BLOB) fprintf(out, "(%" PRIu32 " bytes)", value.size);
    }
    if (!ftell(out)) fputs("a violation", out);
    fclose(out);
    return allocated(text);
}

bool annotate_violations(FILE *out, enum annotation_form form, struct target *target, const struct rule *rule,
                         const struct picoql_result *violations, struct picoql_error *error) {
    for (size_t row = 0; row < violations->row_count; row++) {
        struct picoql_result places;
        if (!find_places(target, violations, row, &places, error)) return false;
        struct location at = choose_place(&places);
        char *message = describe_row(violations, row, at);
        write_annotation(out, form, at, rule, message);
        free(message);
        picoql_result_deinit(&places);
    }
    return true;
}
