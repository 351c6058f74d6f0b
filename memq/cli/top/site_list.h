// The table of sites, and which of them is selected.
#pragma once

#include "memq/cli/top/figures.h"

struct site_list {
    const char *order;  // A word of --sort.
    int64_t followed;   // The site that stays selected as the order changes, or 0 for whichever is first.
    int selected, first, height;  // In rows: the selected one, the first that is shown, and how many are.
};

// How many sites to ask for, so that the next key finds its row among them.
size_t site_list_wanted(const struct site_list *list);

// After the sites were read anew.
void site_list_follow(struct site_list *list, const struct picoql_result *sites);

void site_list_move(struct site_list *list, const struct picoql_result *sites, int rows);

// Draws a heading in row `y`, and sites in the rows after it and before `end`.
void site_list_draw(struct site_list *list, const struct picoql_result *sites, int y, int end);
