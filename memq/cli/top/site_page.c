#include "memq/cli/top/site_page.h"

#include "memq/cli/top/screen.h"

// The page's lines go by, and those from `y` to `end` are drawn.
struct scroll {
    int next, y, end;
};

bool site_page_open(struct site_page *page, struct figures *figures, int64_t site,
                    struct picoql_error *error) {
    site_page_close(page);
    page->site = site;
    return figures_describe(figures, "site", site, &page->heading, error) &&
           figures_describe(figures, "stack", site, &page->stack, error);
}

bool site_page_find_holders(struct site_page *page, struct figures *figures, struct picoql_error *error) {
    return figures_describe(figures, "holders", page->site, &page->holders, error);
}

void site_page_close(struct site_page *page) {
    picoql_result_deinit(&page->heading);
    picoql_result_deinit(&page->holders);
    picoql_result_deinit(&page->stack);
    *page = (struct site_page){0};
}

static void add_line(struct scroll *scroll, enum style style, const char *lead, const char *name,
                     const char *tail) {
    int y = scroll->next++;
    if (y < scroll->y || y >= scroll->end) return;
    struct pen pen = screen_row(y);
    screen_write(&pen, style, lead);
    screen_write_name(&pen, style, name, tail);
}

static void add_lines(struct scroll *scroll, const struct picoql_result *lines) {
    for (size_t i = 0; i < lines->row_count; i++) {
        const struct picoql_value *line = picoql_result_row(lines, i);
        const char *style = text_of(line[LINE_STYLE]);
        add_line(scroll,
                 strcmp(style, "heading") == 0 ? STYLE_HEADING
                 : strcmp(style, "faint") == 0 ? STYLE_FAINT
                                               : STYLE_PLAIN,
                 text_of(line[LINE_LEAD]), text_of(line[LINE_NAME]), text_of(line[LINE_TAIL]));
    }
}

static void add_page(struct scroll *scroll, const struct site_page *page) {
    add_lines(scroll, &page->heading);
    add_line(scroll, STYLE_PLAIN, "", "", "");
    add_line(scroll, STYLE_HEADING, "       LIVE    BLOCKS  HELD BY", "", "");
    if (!page->holders.row_count) add_line(scroll, STYLE_FAINT, "  Scanning the heap...", "", "");
    add_lines(scroll, &page->holders);
    add_line(scroll, STYLE_PLAIN, "", "", "");
    add_line(scroll, STYLE_HEADING, "      STACK", "", "");
    add_lines(scroll, &page->stack);
}

void site_page_draw(struct site_page *page, int y, int end) {
    struct scroll unseen = {0};
    add_page(&unseen, page);
    page->height = end - y > 1 ? end - y : 1;
    if (page->first > unseen.next - page->height) page->first = unseen.next - page->height;
    if (page->first < 0) page->first = 0;
    add_page(&(struct scroll){y - page->first, y, end}, page);
}
