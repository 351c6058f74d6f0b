#include <stdlib.h>

#include "picoql/print/cell.h"

struct column {
    int width;
    bool has_number, has_text;
};

struct grid {
    FILE *out;
    enum picoql_mode mode;
    sqlite3_str *cell;
    int count;
    struct column *columns;
};

static bool is_number(struct picoql_value value) {
    return value.type == PICOQL_INTEGER || value.type == PICOQL_REAL;
}

static bool is_numeric(const struct column *column) { return column->has_number && !column->has_text; }

static void repeat(FILE *out, const char *text, int count) {
    while (count-- > 0) fputs(text, out);
}

static void widen(const struct grid *grid, struct column *column, struct picoql_value value) {
    picoql_cell_render(grid->cell, grid->mode, value);
    for (const char *line = picoql_cell_text(grid->cell); *line; line += *line == '\n') {
        size_t size = strcspn(line, "\n");
        int width = picoql_text_width(line, size);
        if (width > column->width) column->width = width;
        line += size;
    }
}

static void measure(const struct grid *grid, const struct picoql_result *result) {
    for (size_t row = 0; row < result->row_count; row++) {
        for (int i = 0; i < grid->count; i++) {
            struct picoql_value value = picoql_result_row(result, row)[i];
            widen(grid, &grid->columns[i], value);
            grid->columns[i].has_number |= is_number(value);
            grid->columns[i].has_text |= !is_number(value) && value.type != PICOQL_NULL;
        }
    }
}

// Prints the next line of a cell, and returns the rest.
static const char *print_line(const struct grid *grid, const char *line, int width, bool right) {
    size_t size = strcspn(line, "\n");
    int padding = width - picoql_text_width(line, size);
    fprintf(grid->out, " %*s%.*s%*s ", right ? padding : 0, "", (int)size, line, right ? 0 : padding, "");
    return line + size + (line[size] == '\n');
}

static bool print_row(const struct grid *grid, const struct picoql_value *values, bool header) {
    const char *bar = grid->mode == PICOQL_MODE_BOX ? "│" : "|", *rest[grid->count];
    char *cells[grid->count];
    bool ok = true;
    for (int i = 0; i < grid->count; i++) {
        picoql_cell_render(grid->cell, grid->mode, values[i]);
        rest[i] = cells[i] = strdup(picoql_cell_text(grid->cell));
        if (!cells[i]) ok = false;
    }
    for (bool more = ok; more;) {
        more = false;
        for (int i = 0; i < grid->count; i++) {
            const struct column *column = &grid->columns[i];
            fputs(bar, grid->out);
            rest[i] =
                print_line(grid, rest[i], column->width, header ? is_numeric(column) : is_number(values[i]));
            more |= *rest[i] != '\0';
        }
        fprintf(grid->out, "%s\n", bar);
    }
    for (int i = 0; i < grid->count; i++) free(cells[i]);
    return ok;
}

static void print_box_rule(const struct grid *grid, const char *left, const char *middle, const char *right) {
    for (int i = 0; i < grid->count; i++) {
        fputs(i == 0 ? left : middle, grid->out);
        repeat(grid->out, "─", grid->columns[i].width + 2);
    }
    fprintf(grid->out, "%s\n", right);
}

static void print_markdown_rule(const struct grid *grid) {
    for (int i = 0; i < grid->count; i++) {
        fputc('|', grid->out);
        repeat(grid->out, "-", grid->columns[i].width + 1);
        fputc(is_numeric(&grid->columns[i]) ? ':' : '-', grid->out);
    }
    fputs("|\n", grid->out);
}

bool picoql_print_grid(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                       sqlite3_str *cell) {
    int count = result->column_count;
    if (count <= 0 || result->row_count == 0) return true;
    struct column columns[count];
    struct picoql_value names[count];
    struct grid grid = {out, mode, cell, count, columns};
    for (int i = 0; i < count; i++) {
        columns[i] = (struct column){0};
        names[i] = picoql_text(result->names[i]);
        widen(&grid, &columns[i], names[i]);
    }
    measure(&grid, result);

    bool box = mode == PICOQL_MODE_BOX;
    if (box) print_box_rule(&grid, "┌", "┬", "┐");
    bool ok = print_row(&grid, names, true);
    if (box)
        print_box_rule(&grid, "├", "┼", "┤");
    else
        print_markdown_rule(&grid);
    for (size_t row = 0; ok && row < result->row_count && !ferror(out); row++)
        ok = print_row(&grid, picoql_result_row(result, row), false);
    if (box) print_box_rule(&grid, "└", "┴", "┘");
    return ok;
}
