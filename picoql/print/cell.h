// One value as each mode shows it. Characters are read in the thread's locale, which must be UTF-8.
#ifndef PICOQL_PRINT_CELL_H
#define PICOQL_PRINT_CELL_H

#include <sqlite3.h>

#include "picoql/print.h"

// Replaces what `cell` holds. In box and line modes a cell may have several lines; in markdown, one.
void picoql_cell_render(sqlite3_str *cell, enum picoql_mode mode, struct picoql_value value);

// Terminal columns that rendered text takes.
int picoql_text_width(const char *text, size_t size);

// Never NULL, and followed by a NUL.
static inline const char *picoql_cell_text(sqlite3_str *cell) {
    const char *text = sqlite3_str_value(cell);
    return text ? text : "";
}

// The box and markdown modes, which need every row before the first. False when memory runs out.
bool picoql_print_grid(FILE *out, enum picoql_mode mode, const struct picoql_result *result,
                       sqlite3_str *cell);

#endif
