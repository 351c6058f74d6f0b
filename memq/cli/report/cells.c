#include "memq/cli/report/cells.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <wctype.h>

#include "memq/cli/memory.h"
#include "memq/common/sql_functions.h"

wchar_t *cell_of_text(const char *text) {
    size_t left = strlen(text);
    wchar_t *cell = new_array(left + 1, sizeof *cell);
    for (wchar_t *next = cell; left; next++) {
        size_t size = mbrtowc(next, text, left, &(mbstate_t){0});
        bool is_valid = size <= left;
        if (!is_valid || !iswprint(*next)) *next = is_valid && iswspace(*next) ? L' ' : L'?';
        text += is_valid ? size : 1;
        left -= is_valid ? size : 1;
    }
    return cell;
}

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static bool is_label(const char *column) {
    static const char *const labels[] = {"id", "pid", "site", "object", "thread", "line"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(column, labels[i]) == 0) return true;
    return ends_with(column, "_id");
}

static char *number_text(const char *column, struct picoql_value value) {
    double real = value.type == PICOQL_REAL ? value.real : (double)value.integer;
    if (ends_with(column, "bytes")) return human_size_text(real);
    if (ends_with(column, "share")) return sqlite3_mprintf("%.1f%%", 100 * real);
    if (value.type == PICOQL_REAL) return sqlite3_mprintf("%.2f", real);
    return sqlite3_mprintf(is_label(column) ? "%lld" : "%,lld", (long long)value.integer);
}

wchar_t *cell_of_value(const char *column, struct picoql_value value) {
    if (value.type == PICOQL_NULL) return cell_of_text("");
    if (value.type == PICOQL_TEXT || value.type == PICOQL_BLOB) return cell_of_text(value.bytes);
    char *text = allocated(number_text(column, value));
    wchar_t *cell = cell_of_text(text);
    sqlite3_free(text);
    return cell;
}

wchar_t *cell_of_heading(const char *column) {
    wchar_t *cell = cell_of_text(column);
    // The values carry their unit.
    if (ends_with(column, "_bytes")) cell[wcslen(cell) - strlen("_bytes")] = L'\0';
    for (wchar_t *each = cell; *each; each++)
        if (*each == L'_') *each = L' ';
    return cell;
}

int cell_width(const wchar_t *text) { return wcswidth(text, wcslen(text)); }

int cell_take_line(const wchar_t **text, int width, int *used) {
    const wchar_t *start = *text;
    int count = 0;
    for (int total = 0; start[count] && (!count || total + wcwidth(start[count]) <= width); count++)
        total += wcwidth(start[count]);
    int blank = count;
    while (start[count] && blank > 0 && start[blank] != L' ') blank--;
    if (blank > 0) count = blank;
    *used = wcswidth(start, count);
    *text = start + count + wcsspn(start + count, L" ");
    return count;
}
