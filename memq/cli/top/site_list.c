#include "memq/cli/top/site_list.h"

#include <curses.h>
#include <inttypes.h>

#include "memq/cli/top/screen.h"
#include "memq/common/array.h"

enum { NARROWEST_PLACE = 34 };

// A narrow terminal loses the last `rank` first, but never the column that sorts.
static const struct column {
    const char *heading, *order;
    int width, rank;
} columns[] = {
    [SITE_ID] = {"SITE", "", 6, 4},
    [SITE_LIVE] = {"LIVE", "live", 11, 0},
    [SITE_BLOCKS] = {"BLOCKS", "", 11, 3},
    [SITE_GROWTH] = {"GROWTH", "growth", 12, 1},
    [SITE_RATE] = {"ALLOCS/S", "rate", 11, 2},
    [SITE_PEAK] = {"AT PEAK", "peak", 11, 5},
};

size_t site_list_wanted(const struct site_list *list) {
    return (size_t)list->selected + 2 * (size_t)LINES + 1;
}

void site_list_follow(struct site_list *list, const struct picoql_result *sites) {
    for (size_t i = 0; i < sites->row_count; i++)
        if (picoql_result_row(sites, i)[SITE_ID].integer == list->followed) list->selected = (int)i;
    site_list_move(list, sites, 0);
}

void site_list_move(struct site_list *list, const struct picoql_result *sites, int rows) {
    list->selected += rows;
    if (list->selected >= (int)sites->row_count) list->selected = (int)sites->row_count - 1;
    if (list->selected < 0) list->selected = 0;
    if (sites->row_count && (rows || list->followed))
        list->followed = picoql_result_row(sites, list->selected)[SITE_ID].integer;
}

static bool sorts(const struct site_list *list, int column) {
    return strcmp(columns[column].order, list->order) == 0;
}

static void choose_columns(const struct site_list *list, bool *is_shown) {
    int room = COLS - NARROWEST_PLACE;
    for (int i = 0; i < (int)COUNT_OF(columns); i++)
        if ((is_shown[i] = sorts(list, i))) room -= columns[i].width;
    for (int rank = 0; rank < (int)COUNT_OF(columns); rank++)
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            if (columns[i].rank == rank && !is_shown[i]) is_shown[i] = (room -= columns[i].width) >= 0;
}

static void draw_heading(const struct site_list *list, const bool *is_shown, int y) {
    struct pen pen = screen_row(y);
    for (int i = 0; i < (int)COUNT_OF(columns); i++) {
        char heading[16];
        snprintf(heading, sizeof heading, "%s%s", sorts(list, i) ? "*" : "", columns[i].heading);
        if (is_shown[i]) screen_write_right(&pen, STYLE_HEADING, heading, columns[i].width);
    }
    screen_write(&pen, STYLE_HEADING, "  PLACE < CALLERS");
}

static void draw_site(const struct picoql_value *site, const bool *is_shown, bool is_selected, int y) {
    struct pen pen = screen_row(y);
    enum style style = is_selected ? STYLE_BAR : STYLE_PLAIN;
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, site[SITE_ID].integer);
    for (int i = 0; i < (int)COUNT_OF(columns); i++) {
        if (!is_shown[i]) continue;
        if (i != SITE_ID) screen_write(&pen, style, " ");
        screen_write_right(&pen, style, i == SITE_ID ? id : text_of(site[i]),
                           columns[i].width - (i != SITE_ID));
    }
    screen_write(&pen, style, "  ");
    screen_write_name(&pen, style, text_of(site[SITE_NAME]), text_of(site[SITE_TAIL]));
    screen_write(&pen, is_selected ? style : STYLE_FAINT, text_of(site[SITE_CALLERS]));
    screen_fill(&pen, style);
}

void site_list_draw(struct site_list *list, const struct picoql_result *sites, int y, int end) {
    bool is_shown[COUNT_OF(columns)];
    choose_columns(list, is_shown);
    draw_heading(list, is_shown, y++);
    list->height = end - y > 1 ? end - y : 1;
    if (list->first > (int)sites->row_count - list->height)
        list->first = (int)sites->row_count - list->height;
    if (list->first <= list->selected - list->height) list->first = list->selected - list->height + 1;
    if (list->first > list->selected) list->first = list->selected;
    if (list->first < 0) list->first = 0;
    for (int row = list->first; row < (int)sites->row_count && y < end; row++)
        draw_site(picoql_result_row(sites, row), is_shown, row == list->selected, y++);
    struct pen pen = screen_row(y);
    if (!sites->row_count && y < end) screen_write(&pen, STYLE_FAINT, "  No allocation has been recorded.");
}
