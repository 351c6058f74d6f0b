#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/report/cells.h"
#include "memq/cli/report/formatted.h"
#include "memq/client/memory.h"

enum { PAGE_WIDTH = 100, GAP = 2, DETAIL_INDENT = 6, LABEL_WIDTH = 22, NARROWEST = 12 };

struct page {
    FILE *out;
    const char *title, *faint, *plain;
};

static void print_characters(const struct page *page, int blanks, const wchar_t *text, int count) {
    fprintf(page->out, "%*s", blanks, "");
    for (int i = 0; i < count; i++) fprintf(page->out, "%lc", (wint_t)text[i]);
}

// Goes on from a line that is already filled up to `position`. A line that is too long continues `hang`
// columns further in.
static void print_wrapped(const struct page *page, int position, int indent, int hang, const wchar_t *text) {
    int start = indent;
    do {
        const wchar_t *line = text;
        int used, count = cell_take_line(&text, PAGE_WIDTH - start, &used);
        print_characters(page, count ? start - position : 0, line, count);
        fputc('\n', page->out);
        position = 0;
        start = indent + (*text == L'\n' ? 0 : hang);
        text += *text == L'\n';
    } while (*text);
}

static void print_styled(const struct page *page, const char *style, int indent, const wchar_t *text) {
    fputs(style, page->out);
    print_wrapped(page, 0, indent, 0, text);
    fputs(page->plain, page->out);
}

static void print_detail(const struct page *page, const struct formatted_section *section, size_t row) {
    if (section->details[row]) print_wrapped(page, 0, DETAIL_INDENT, GAP, section->details[row]);
}

static void print_field(const struct page *page, const wchar_t *label, const wchar_t *value) {
    int position = GAP + cell_width(label);
    if (position < LABEL_WIDTH)
        fprintf(page->out, "%*s%s%ls%s", GAP, "", page->faint, label, page->plain);
    else
        print_styled(page, page->faint, GAP, label);
    print_wrapped(page, position < LABEL_WIDTH ? position : 0, LABEL_WIDTH, 0, value);
}

static void print_fields(const struct page *page, const struct formatted_section *section) {
    for (size_t row = 0; row < section->height; row++) {
        if (row) fprintf(page->out, "%*s--\n", GAP, "");
        for (const struct formatted_column *each = section->columns; each < section->columns + section->width;
             each++)
            if (*each->cells[row]) print_field(page, each->heading, each->cells[row]);
        print_detail(page, section, row);
    }
}

// Narrows the widest column of text, whose cells then wrap, until the table fits. False if it cannot.
static bool fit_to_page(const struct formatted_section *section, int *widths) {
    for (int i = 0; i < section->width; i++) {
        widths[i] = cell_width(section->columns[i].heading);
        for (size_t row = 0; row < section->height; row++) {
            int width = cell_width(section->columns[i].cells[row]);
            if (width > widths[i]) widths[i] = width < PAGE_WIDTH ? width : PAGE_WIDTH;
        }
    }
    for (;;) {
        int total = 0, *widest = NULL;
        for (int i = 0; i < section->width; i++) {
            total += GAP + widths[i];
            if (!section->columns[i].is_number && widths[i] > (widest ? *widest : NARROWEST))
                widest = &widths[i];
        }
        if (total <= PAGE_WIDTH || !widest) return total <= PAGE_WIDTH;
        --*widest;
    }
}

static void print_row(const struct page *page, const struct formatted_section *section, const int *widths,
                      const wchar_t **rest) {
    for (bool more = true; more; fputc('\n', page->out)) {
        more = false;
        for (int i = 0, blanks = 0; i < section->width; i++) {
            bool is_number = section->columns[i].is_number;
            const wchar_t *line = rest[i];
            int used, count = cell_take_line(&rest[i], widths[i], &used);
            blanks += GAP + (is_number ? widths[i] - used : 0);
            if (count) {
                print_characters(page, blanks, line, count);
                blanks = 0;
            }
            blanks += is_number ? 0 : widths[i] - used;
            more |= *rest[i] != L'\0';
        }
    }
}

static void print_table(const struct page *page, const struct formatted_section *section, const int *widths) {
    const wchar_t **cells = new_array(section->width, sizeof *cells);
    for (int i = 0; i < section->width; i++) cells[i] = section->columns[i].heading;
    fputs(page->faint, page->out);
    print_row(page, section, widths, cells);
    fputs(page->plain, page->out);
    for (size_t row = 0; row < section->height; row++) {
        for (int i = 0; i < section->width; i++) cells[i] = section->columns[i].cells[row];
        print_row(page, section, widths, cells);
        print_detail(page, section, row);
    }
    free(cells);
}

static struct page page_on(FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    if (!isatty(fileno(out)) || (no_colour && *no_colour)) return (struct page){out, "", "", ""};
    return (struct page){out, "\033[1;36m", "\033[2m", "\033[0m"};
}

static void print_section(const struct formatted_section *section, FILE *out) {
    struct page page = page_on(out);
    print_styled(&page, page.title, 0, section->title);
    int *widths = new_array(section->width, sizeof *widths);
    if (section->is_fields || !fit_to_page(section, widths))
        print_fields(&page, section);
    else if (section->height)
        print_table(&page, section, widths);
    free(widths);
    if (section->remark) print_wrapped(&page, 0, GAP, 0, section->remark);
}

void report_render_text(const struct report *report, FILE *out) {
    print_formatted_sections(report, print_section, out);
}
