#include "picoql/print.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "picoql/base/base.h"
#include "picoql/print/cell.h"

static const char *const MODE_NAMES[PICOQL_MODE_COUNT] = {"box", "csv", "json", "markdown", "line", "list"};

const char *picoql_mode_name(enum picoql_mode mode) { return MODE_NAMES[mode]; }

bool picoql_mode_parse(const char *name, enum picoql_mode *mode) {
    for (enum picoql_mode candidate = 0; candidate < PICOQL_MODE_COUNT; candidate++) {
        if (strcmp(name, MODE_NAMES[candidate]) != 0) continue;
        *mode = candidate;
        return true;
    }
    return false;
}

struct printer {
    FILE *out;
    enum picoql_mode mode;
    locale_t utf8, callers_locale;
    sqlite3_str *cell;
    bool out_of_memory;
    int count, name_width;
    char **names;  // rendered
    size_t rows;
};

static bool needs_all_rows(enum picoql_mode mode) {
    return mode == PICOQL_MODE_BOX || mode == PICOQL_MODE_MARKDOWN;
}

static void print_value(struct printer *printer, struct picoql_value value) {
    if (value.type == PICOQL_INTEGER) {  // Most cells are, and this spares each an allocation.
        fprintf(printer->out, "%lld", (long long)value.integer);
        return;
    }
    picoql_cell_render(printer->cell, printer->mode, value);
    const char *text = picoql_cell_text(printer->cell);
    if (printer->mode != PICOQL_MODE_LINE) {
        fwrite(text, 1, sqlite3_str_length(printer->cell), printer->out);
        return;
    }
    for (; *text; text++) {
        fputc(*text, printer->out);
        if (*text == '\n') fprintf(printer->out, "%*s", printer->name_width + 3, "");
    }
}

static bool print_columns(void *context, int count, const char *const *names) {
    struct printer *printer = context;
    printer->names = calloc(count + 1, sizeof *printer->names);
    printer->out_of_memory = !printer->names;
    for (; printer->count < count && !printer->out_of_memory; printer->count++) {
        picoql_cell_render(printer->cell, printer->mode, picoql_text(names[printer->count]));
        const char *name = picoql_cell_text(printer->cell);
        int width = picoql_text_width(name, strlen(name));
        if (width > printer->name_width) printer->name_width = width;
        printer->names[printer->count] = strdup(name);
        printer->out_of_memory = !printer->names[printer->count];
        if (printer->mode == PICOQL_MODE_CSV)
            fprintf(printer->out, "%s%s", name, printer->count + 1 < count ? "," : "\r\n");
    }
    return !printer->out_of_memory;
}

static bool print_row(void *context, int count, const struct picoql_value *values) {
    static const struct {
        const char *first_row, *next_row, *between, *row_end;
    } punctuation[PICOQL_MODE_COUNT] = {
        [PICOQL_MODE_CSV] = {"", "", ",", "\r\n"},
        [PICOQL_MODE_JSON] = {"[{", ",\n{", ",", "}"},
        [PICOQL_MODE_LINE] = {"", "\n", "\n", "\n"},
        [PICOQL_MODE_LIST] = {"", "", "|", "\n"},
    };
    struct printer *printer = context;
    enum picoql_mode mode = printer->mode;
    FILE *out = printer->out;
    fputs(printer->rows++ ? punctuation[mode].next_row : punctuation[mode].first_row, out);
    for (int i = 0; i < count; i++) {
        const char *name = printer->names[i];
        if (mode == PICOQL_MODE_JSON) fprintf(out, "%s:", name);
        if (mode == PICOQL_MODE_LINE)
            fprintf(out, "%*s%s = ", printer->name_width - picoql_text_width(name, strlen(name)), "", name);
        // Readers of CSV pass over an empty line.
        if (mode == PICOQL_MODE_CSV && count == 1 && values->type == PICOQL_NULL) fputs("\"\"", out);
        print_value(printer, values[i]);
        fputs(i + 1 < count ? punctuation[mode].between : punctuation[mode].row_end, out);
    }
    return !ferror(out);
}

// Text is UTF-8 and the decimal point a dot, whatever the caller's locale.
static struct printer start(FILE *out, enum picoql_mode mode) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return (struct printer){.out = out,
                            .mode = mode,
                            .utf8 = utf8,
                            .callers_locale = uselocale(utf8),
                            .cell = sqlite3_str_new(NULL)};
}

static bool finish(struct printer *printer, bool ok, struct picoql_error *error) {
    if (ok && printer->mode == PICOQL_MODE_JSON && printer->count)
        fputs(printer->rows ? "]\n" : "[]\n", printer->out);
    if (printer->out_of_memory || sqlite3_str_errcode(printer->cell) != SQLITE_OK)
        ok = picoql_out_of_memory(error);
    if (fflush(printer->out) != 0 || ferror(printer->out))
        ok = picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write the result: %s", strerror(errno));
    for (int i = 0; i < printer->count; i++) free(printer->names[i]);
    free(printer->names);
    sqlite3_free(sqlite3_str_finish(printer->cell));
    uselocale(printer->callers_locale);
    if (printer->utf8) freelocale(printer->utf8);
    return ok;
}

bool picoql_print_result(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                         struct picoql_error *error) {
    struct printer printer = start(out, mode);
    if (needs_all_rows(mode)) {
        printer.out_of_memory = !picoql_print_grid(out, mode, result, printer.cell);
    } else {
        bool going = print_columns(&printer, result->column_count, result->names);
        for (size_t row = 0; going && row < result->row_count; row++)
            going = print_row(&printer, result->column_count, picoql_result_row(result, row));
    }
    return finish(&printer, true, error);
}

bool picoql_print_query(FILE *out, enum picoql_mode mode, struct picoql_session *session,
                        const struct picoql_query *query, struct picoql_error *error) {
    if (needs_all_rows(mode)) {
        struct picoql_result result;
        bool ok = picoql_session_query(session, query, &result, error) &&
                  picoql_print_result(out, mode, &result, error);
        picoql_result_deinit(&result);
        return ok;
    }
    struct printer printer = start(out, mode);
    struct picoql_sink sink = {print_columns, print_row, &printer};
    return finish(&printer, picoql_session_stream(session, query, &sink, error), error);
}
