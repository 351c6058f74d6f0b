#include "memq/cli/report/formatted.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/cli/printable.h"
#include "memq/cli/report/cells.h"
#include "memq/client/memory.h"
#include "memq/common/abridge.h"
#include "memq/common/sql_functions.h"

static const char *const place_columns[] = {"function", "file", "line"};

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static bool is_label(const char *column) {
    static const char *const labels[] = {"id", "pid", "site", "object", "thread", "loop", "line"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(column, labels[i]) == 0) return true;
    return ends_with(column, "_id");
}

static bool is_number(struct picoql_value value) {
    return value.type == PICOQL_INTEGER || value.type == PICOQL_REAL;
}

static const char *text_or_null(struct picoql_value value) {
    return value.type == PICOQL_NULL || is_number(value) ? NULL : value.bytes;
}

// Release this text, and that of the next two, with sqlite3_free().
static char *number_text(const char *column, bool is_size, struct picoql_value value) {
    double real = value.type == PICOQL_REAL ? value.real : (double)value.integer;
    const char *sign = real > 0 && strstr(column, "change") ? "+" : "";
    if (ends_with(column, "share")) return sqlite3_mprintf("%s%.1f%%", sign, 100 * real);
    if (is_size || ends_with(column, "bytes")) return sqlite3_mprintf("%s%z", sign, human_size_text(real));
    if (value.type == PICOQL_REAL) return sqlite3_mprintf("%s%.2f", sign, real);
    return sqlite3_mprintf(is_label(column) ? "%s%lld" : "%s%,lld", sign, (long long)value.integer);
}

static char *value_text(const struct picoql_result *rows, size_t row, int column) {
    const struct picoql_value *values = picoql_result_row(rows, row);
    if (!is_number(values[column])) return sqlite3_mprintf("%s", text_or_null(values[column]));
    int unit_column = picoql_result_column(rows, "unit");
    const char *unit = unit_column < 0 ? NULL : text_or_null(values[unit_column]);
    return number_text(rows->names[column], unit && strcmp(unit, "bytes") == 0, values[column]);
}

static char *place_value_text(const struct picoql_result *rows, size_t row, int column) {
    const struct picoql_value *values = picoql_result_row(rows, row) + column;
    char *line = values[2].type == PICOQL_NULL ? NULL : value_text(rows, row, column + 2);
    char *text = place_text(text_or_null(values[0]), text_or_null(values[1]), line);
    sqlite3_free(line);
    return text;
}

// Takes over the text.
static wchar_t *shortened(wchar_t *(*to_cell)(const char *text), char *text) {
    wchar_t *cell = to_cell(abridge(allocated(text)));
    sqlite3_free(text);
    return cell;
}

static wchar_t *heading_of(const char *column) {
    wchar_t *cell = cell_of_text(column);
    // The values carry their unit.
    if (ends_with(column, "_bytes") || ends_with(column, "_share")) *wcsrchr(cell, L'_') = L'\0';
    for (wchar_t *each = cell; (each = wcschr(each, L'_'));) *each = L' ';
    return cell;
}

static bool starts_place(const struct picoql_result *rows, int column) {
    for (int i = 0; i < (int)COUNT_OF(place_columns); i++)
        if (column + i >= rows->column_count || strcmp(rows->names[column + i], place_columns[i]) != 0)
            return false;
    return true;
}

static bool has_any(const struct picoql_result *rows, int column, bool (*test)(struct picoql_value value)) {
    for (size_t row = 0; row < rows->row_count; row++)
        if (test(picoql_result_row(rows, row)[column])) return true;
    return false;
}

static bool is_known(struct picoql_value value) { return value.type != PICOQL_NULL; }

static void add_column(struct formatted_section *section, const struct picoql_result *rows, int column) {
    bool is_place = starts_place(rows, column);
    wchar_t **cells = new_array(section->height, sizeof *cells);
    for (size_t row = 0; row < section->height; row++)
        cells[row] = shortened(cell_of_text, (is_place ? place_value_text : value_text)(rows, row, column));
    section->columns[section->width++] = (struct formatted_column){
        heading_of(is_place ? "place" : rows->names[column]), cells, has_any(rows, column, is_number)};
}

static void add_rows(struct formatted_section *section, const struct picoql_result *rows) {
    section->columns = new_array(rows->column_count, sizeof *section->columns);
    section->details = new_array(section->height, sizeof *section->details);
    int last = rows->column_count - 1;
    bool has_detail = last > 0 && strcmp(rows->names[last], "detail") == 0;
    for (int i = 0; i <= last - has_detail; i += starts_place(rows, i) ? (int)COUNT_OF(place_columns) : 1)
        if (has_any(rows, i, is_known) && strcmp(rows->names[i], "unit") != 0) add_column(section, rows, i);
    for (size_t row = 0; has_detail && row < section->height; row++)
        if (is_known(picoql_result_row(rows, row)[last]))
            section->details[row] = shortened(cell_of_lines, value_text(rows, row, last));
}

static struct formatted_section format_section(const struct report_section *source) {
    char *remark = script_setting(&source->script, source->rows.row_count ? "caveat" : "empty");
    char *layout = script_setting(&source->script, "layout");
    struct formatted_section section = {
        .title = cell_of_text(report_title(source)),
        .remark = remark ? cell_of_text(remark) : NULL,
        .is_fields = layout && strcmp(layout, "fields") == 0,
        .height = source->rows.row_count,
    };
    free(remark);
    free(layout);
    add_rows(&section, &source->rows);
    return section;
}

static void free_cells(wchar_t **cells, size_t count) {
    for (size_t i = 0; i < count; i++) free(cells[i]);
    free(cells);
}

static void deinit_formatted(struct formatted_section *section) {
    for (int i = 0; i < section->width; i++) {
        free(section->columns[i].heading);
        free_cells(section->columns[i].cells, section->height);
    }
    free_cells(section->details, section->height);
    free(section->columns);
    free(section->remark);
    free(section->title);
}

void print_formatted_sections(const struct report *report,
                              void (*print)(const struct formatted_section *section, FILE *out), FILE *out) {
    locale_t before = uselocale(utf8_locale());
    const char *gap = "";
    for (size_t i = 0; i < report->count; i++) {
        struct formatted_section section = format_section(&report->sections[i]);
        if (section.height || section.remark) {
            fputs(gap, out);
            print(&section, out);
            gap = "\n";
        }
        deinit_formatted(&section);
    }
    uselocale(before);
}
