// One site's holders and stack. Finding holders takes a scan of the whole heap, so the page is read when the
// user asks, and not refreshed.
#pragma once

#include "memq/cli/top/figures.h"

// All zeros is no page.
struct site_page {
    int64_t site;
    struct picoql_result heading, holders, stack;
    int first, height;  // In lines: the first that is shown, and how many are.
};

// Reads all but the holders, which the page then says that it waits for.
bool site_page_open(struct site_page *page, struct figures *figures, int64_t site,
                    struct picoql_error *error);
bool site_page_find_holders(struct site_page *page, struct figures *figures, struct picoql_error *error);
void site_page_close(struct site_page *page);

// In the rows from `y` and before `end`. It first brings `first` within the page.
void site_page_draw(struct site_page *page, int y, int end);
