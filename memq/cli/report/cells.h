// A report's values as people read them.
#ifndef MEMQ_CLI_REPORT_CELLS_H
#define MEMQ_CLI_REPORT_CELLS_H

#include <wchar.h>

#include "picoql/value.h"

// The caller frees what these return. It holds only printable characters.
wchar_t *cell_of_text(const char *text);
wchar_t *cell_of_value(const char *column, struct picoql_value value);
wchar_t *cell_of_heading(const char *column);

// Terminal columns.
int cell_width(const wchar_t *text);

// Takes from `*text` what fits in `width` columns, breaking at a blank if it can. Returns how many
// characters that is, and their width in `*used`.
int cell_take_line(const wchar_t **text, int width, int *used);

#endif
