// GitHub's dialect, which has tables.
#include <wctype.h>

#include "memq/cli/report/formatted.h"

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

static void print_fields(const struct formatted_section *section, size_t row, FILE *out) {
    fputc('\n', out);
    for (const struct formatted_column *each = section->columns; each < section->columns + section->width;
         each++) {
        if (!*each->cells[row]) continue;
        print_escaped(out, "- **", each->heading, ":** ");
        print_escaped(out, "", each->cells[row], "\n");
    }
    if (section->details[row]) print_escaped(out, "- **detail:** ", section->details[row], "\n");
}

static void print_table(const struct formatted_section *section, FILE *out) {
    fputc('\n', out);
    for (int i = 0; i < section->width; i++) print_escaped(out, "| ", section->columns[i].heading, " ");
    fputs("|\n", out);
    for (int i = 0; i < section->width; i++) fputs(section->columns[i].is_number ? "|--:" : "|---", out);
    fputs("|\n", out);
    for (size_t row = 0; row < section->height; row++) {
        for (int i = 0; i < section->width; i++)
            print_escaped(out, i ? " | " : "| ", section->columns[i].cells[row], "");
        if (section->details[row]) print_escaped(out, "<br>", section->details[row], "");
        fputs(" |\n", out);
    }
}

static void print_section(const struct formatted_section *section, FILE *out) {
    print_escaped(out, "### ", section->title, "\n");
    if (section->is_fields || !section->width)
        for (size_t row = 0; row < section->height; row++) print_fields(section, row, out);
    else
        print_table(section, out);
    if (section->remark) print_escaped(out, "\n", section->remark, "\n");
}

void report_render_markdown(const struct report *report, FILE *out) {
    print_formatted_sections(report, print_section, out);
}
