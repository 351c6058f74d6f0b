// GitHub's dialect, which has tables.
#include <wctype.h>

#include "memq/cli/report/sheet.h"

// An underscore within a word makes no emphasis, so live_bytes stays as it is.
static bool needs_escape(const wchar_t *text, const wchar_t *at) {
    if (*at == L'_') return at == text || !iswalnum(at[-1]) || !iswalnum(at[1]);
    return wcschr(L"\\`*[]<>|&~$#", *at) != NULL;
}

static void print_escaped(FILE *out, const char *before, const wchar_t *text, const char *after) {
    fputs(before, out);
    for (const wchar_t *at = text; *at; at++) {
        if (*at == L'\n')
            fputs("<br>", out);
        else
            fprintf(out, "%s%lc", needs_escape(text, at) ? "\\" : "", (wint_t)*at);
    }
    fputs(after, out);
}

static void print_fields(const struct sheet *sheet, size_t row, FILE *out) {
    fputc('\n', out);
    for (const struct sheet_column *each = sheet->columns; each < sheet->columns + sheet->width; each++) {
        if (!*each->cells[row]) continue;
        print_escaped(out, "- **", each->heading, ":** ");
        print_escaped(out, "", each->cells[row], "\n");
    }
    if (sheet->details[row]) print_escaped(out, "- **detail:** ", sheet->details[row], "\n");
}

static void print_table(const struct sheet *sheet, FILE *out) {
    fputc('\n', out);
    for (int i = 0; i < sheet->width; i++) print_escaped(out, "| ", sheet->columns[i].heading, " ");
    fputs("|\n", out);
    for (int i = 0; i < sheet->width; i++) fputs(sheet->columns[i].is_number ? "|--:" : "|---", out);
    fputs("|\n", out);
    for (size_t row = 0; row < sheet->height; row++) {
        for (int i = 0; i < sheet->width; i++)
            print_escaped(out, i ? " | " : "| ", sheet->columns[i].cells[row], "");
        if (sheet->details[row]) print_escaped(out, "<br>", sheet->details[row], "");
        fputs(" |\n", out);
    }
}

static void print_sheet(const struct sheet *sheet, FILE *out) {
    print_escaped(out, "### ", sheet->title, "\n");
    if (sheet->is_fields || !sheet->width)
        for (size_t row = 0; row < sheet->height; row++) print_fields(sheet, row, out);
    else
        print_table(sheet, out);
    if (sheet->remark) print_escaped(out, "\n", sheet->remark, "\n");
}

void report_render_markdown(const struct report *report, FILE *out) {
    sheets_print(report, print_sheet, out);
}
