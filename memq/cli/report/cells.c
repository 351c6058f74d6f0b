#include "memq/cli/report/cells.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "memq/cli/printable.h"
#include "memq/client/memory.h"

// Each kind of white space in `blanks` becomes a plain blank.
static wchar_t *cell_of(const char *text, const char *blanks) {
    char *blanked = allocated(strdup(text));
    for (char *each = blanked; (each = strpbrk(each, blanks));) *each = ' ';
    char *escaped = printable_lines(blanked);
    size_t size = strlen(escaped) + 1;
    wchar_t *cell = new_array(size, sizeof *cell);
    mbstowcs(cell, escaped, size);
    free(escaped);
    free(blanked);
    return cell;
}

wchar_t *cell_of_text(const char *text) { return cell_of(text, "\t\r\n"); }

wchar_t *cell_of_lines(const char *text) { return cell_of(text, "\t\r"); }

int cell_width(const wchar_t *text) { return wcswidth(text, wcslen(text)); }

static bool ends_line(wchar_t character) { return !character || character == L'\n'; }

// Before a blank, or else after a `::`, or else at the limit.
static int best_break(const wchar_t *text, int limit) {
    for (int at = limit; at > 0; at--)
        if (text[at] == L' ') return at;
    for (int at = limit; at > 2; at--)
        if (wcsncmp(text + at - 2, L"::", 2) == 0) return at;
    return limit;
}

int cell_take_line(const wchar_t **text, int width, int *used) {
    const wchar_t *start = *text;
    int count = 0;
    for (int total = 0; !ends_line(start[count]) && (!count || total + wcwidth(start[count]) <= width);
         count++)
        total += wcwidth(start[count]);
    if (!ends_line(start[count])) count = best_break(start, count);
    *used = wcswidth(start, count);
    *text = start + count + wcsspn(start + count, L" ");
    return count;
}
