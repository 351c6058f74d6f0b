#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/memory.h"
#include "memq/cli/report/cells.h"
#include "memq/cli/report/report.h"

enum { PAGE_WIDTH = 100, GAP = 2, DETAIL_INDENT = 6, LABEL_WIDTH = 22, NARROWEST = 4 };

struct page {
    FILE *out;
    const char *bold, *faint, *plain;
};

struct column {
    int width;
    bool is_number;
};

// The headings are the first row of cells.
struct grid {
    struct column *columns;
    int width;  // In columns of the result, without `detail`.
    wchar_t **cells;
    size_t height;
};

static void print_characters(const struct page *page, int blanks, const wchar_t *text, int count) {
    fprintf(page->out, "%*s", blanks, "");
    for (int i = 0; i < count; i++) fprintf(page->out, "%lc", (wint_t)text[i]);
}

// Goes on from a line that is already filled up to `position`. Frees the text.
static void print_wrapped(const struct page *page, int position, int indent, wchar_t *text) {
    const wchar_t *rest = text;
    do {
        const wchar_t *line = rest;
        int used, count = cell_take_line(&rest, PAGE_WIDTH - indent, &used);
        print_characters(page, indent - position, line, count);
        fputc('\n', page->out);
        position = 0;
    } while (*rest);
    free(text);
}

static void print_fields(const struct page *page, const struct picoql_result *rows) {
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++) {
        const char *name = rows->names[i % rows->column_count];
        if (rows->values[i].type == PICOQL_NULL) continue;
        wchar_t *label = cell_of_heading(name);
        int position = GAP + cell_width(label);
        if (position < LABEL_WIDTH) {
            fprintf(page->out, "%*s%s%ls%s", GAP, "", page->faint, label, page->plain);
            free(label);
        } else {
            print_wrapped(page, 0, GAP, label);
            position = 0;
        }
        print_wrapped(page, position, LABEL_WIDTH, cell_of_value(name, rows->values[i]));
    }
}

// Narrows the widest column of text until the grid fits; its cells then wrap.
static void fit_to_page(struct grid *grid) {
    for (;;) {
        int total = 0;
        struct column *widest = NULL;
        for (struct column *each = grid->columns; each < grid->columns + grid->width; each++) {
            total += GAP + each->width;
            if (!each->is_number && each->width > (widest ? widest->width : NARROWEST)) widest = each;
        }
        if (total <= PAGE_WIDTH || !widest) return;
        widest->width = widest->width > PAGE_WIDTH ? PAGE_WIDTH : widest->width - 1;
    }
}

static struct grid lay_out(const struct picoql_result *rows, int width) {
    struct grid grid = {.width = width, .height = rows->row_count + 1};
    grid.columns = new_array(width, sizeof *grid.columns);
    grid.cells = new_array(grid.height * width, sizeof *grid.cells);
    for (size_t row = 0; row < grid.height; row++) {
        for (int i = 0; i < width; i++) {
            struct picoql_value value = row ? picoql_result_row(rows, row - 1)[i] : picoql_null();
            wchar_t *cell = row ? cell_of_value(rows->names[i], value) : cell_of_heading(rows->names[i]);
            grid.cells[row * width + i] = cell;
            if (cell_width(cell) > grid.columns[i].width) grid.columns[i].width = cell_width(cell);
            grid.columns[i].is_number |= value.type == PICOQL_INTEGER || value.type == PICOQL_REAL;
        }
    }
    fit_to_page(&grid);
    return grid;
}

// Prints a line of each cell, and returns whether any has more.
static bool print_line_of_row(const struct page *page, const struct grid *grid, const wchar_t **rest) {
    bool more = false;
    int blanks = 0;
    for (int i = 0; i < grid->width; i++) {
        const struct column *column = &grid->columns[i];
        const wchar_t *line = rest[i];
        int used, count = cell_take_line(&rest[i], column->width, &used);
        blanks += GAP + (column->is_number ? column->width - used : 0);
        if (count) {
            print_characters(page, blanks, line, count);
            blanks = 0;
        }
        blanks += column->is_number ? 0 : column->width - used;
        more |= *rest[i] != L'\0';
    }
    fputc('\n', page->out);
    return more;
}

static void print_table(const struct page *page, const struct picoql_result *rows) {
    int last = rows->column_count - 1;
    bool has_detail = last > 0 && strcmp(rows->names[last], "detail") == 0;
    struct grid grid = lay_out(rows, rows->column_count - has_detail);
    const wchar_t **rest = new_array(grid.width, sizeof *rest);
    for (size_t row = 0; row < grid.height; row++) {
        memcpy(rest, grid.cells + row * grid.width, grid.width * sizeof *rest);
        if (!row) fputs(page->faint, page->out);
        while (print_line_of_row(page, &grid, rest)) {
        }
        if (!row) fputs(page->plain, page->out);
        struct picoql_value detail =
            row && has_detail ? picoql_result_row(rows, row - 1)[last] : picoql_null();
        if (detail.type != PICOQL_NULL)
            print_wrapped(page, 0, DETAIL_INDENT, cell_of_value("detail", detail));
    }
    for (size_t i = 0; i < grid.height * grid.width; i++) free(grid.cells[i]);
    free(rest);
    free(grid.cells);
    free(grid.columns);
}

static bool print_section(const struct page *page, const struct report_section *section, bool is_first) {
    const struct script *script = &section->script;
    char *when_empty = script_setting(script, "empty"), *layout = script_setting(script, "layout");
    bool is_shown = section->rows.row_count || when_empty;
    if (is_shown) {
        fprintf(page->out, "%s%s", is_first ? "" : "\n", page->bold);
        print_wrapped(page, 0, 0, cell_of_text(*script->purpose ? script->purpose : script->source.name));
        fputs(page->plain, page->out);
        if (!section->rows.row_count)
            print_wrapped(page, 0, GAP, cell_of_text(when_empty));
        else if (layout && strcmp(layout, "fields") == 0)
            print_fields(page, &section->rows);
        else
            print_table(page, &section->rows);
    }
    free(when_empty);
    free(layout);
    return is_shown;
}

void report_render_text(const struct report *report, FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    bool is_styled = isatty(fileno(out)) && !(no_colour && *no_colour);
    struct page page =
        is_styled ? (struct page){out, "\033[1m", "\033[2m", "\033[0m"} : (struct page){out, "", "", ""};
    // A profile's text is UTF-8, whatever the user's locale.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    bool is_first = true;
    for (size_t i = 0; i < report->count; i++)
        if (print_section(&page, &report->sections[i], is_first)) is_first = false;
    uselocale(before);
    if (utf8) freelocale(utf8);
}
