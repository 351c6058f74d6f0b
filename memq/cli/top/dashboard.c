#include "memq/cli/top/dashboard.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/interval.h"
#include "memq/cli/top/charts.h"
#include "memq/cli/top/screen.h"
#include "memq/cli/top/site_list.h"
#include "memq/cli/top/site_page.h"
#include "memq/client/memory.h"

// After a sample the program is left alone for this many times as long, so that a large one loses little.
// A sample that waited for a stopped program must not freeze the screen for minutes.
enum { REST_PER_SAMPLE = 30, LONGEST_REST_SECONDS = 30 };

enum { ESCAPE = 27, CONTROL_L = 12, LONGEST_WAIT_MS = 500, FEWEST_ROWS_FOR_CHARTS = 16, TALLEST_CHART = 8 };

struct dashboard {
    struct figures figures;
    struct site_list list;
    struct site_page page;
    double every, next_sample;
    struct picoql_error error;  // Since the latest good sample; else its kind is PICOQL_OK.
};

static struct target *volatile signalled_target;
static volatile sig_atomic_t ending_signal;

static void on_signal(int number) {
    ending_signal = number;
    picoql_session_cancel(signalled_target->session);  // NOLINT(bugprone-signal-handler)
}

static void handle_signals(void (*handler)(int)) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

static void draw_title(const struct figures *figures) {
    struct pen pen = screen_row(0);
    char *state = new_text("  %s", text_of(figures->run.values[RUN_STATE]));
    screen_write_name(&pen, STYLE_BAR, text_of(figures->run.values[RUN_COMMAND]), state);
    screen_fill(&pen, STYLE_BAR);
    free(state);
}

// The keys, and what the growth covers.
static char *describe_keys(const struct dashboard *dashboard) {
    static const char of_list[] = "q quit  Enter site  l live  r rate  p peak  g growth";
    const struct figures *figures = &dashboard->figures;
    if (dashboard->page.site)
        return new_text("q quit  Esc back%s", figures->is_live ? "  Enter scan again" : "");
    if (!figures->is_live)
        return new_text("%s%s", of_list, figures->timeline.row_count ? " in the second half" : "");
    char *span = interval_text(figures->sampled_at - figures->growth_starts);
    char *keys = new_text("%s in %s  z zero it", of_list, span);
    free(span);
    return keys;
}

static void draw_line(int y, enum style style, const char *text) {
    struct pen pen = screen_row(y);
    screen_write(&pen, style, text);
    screen_fill(&pen, style);
}

static void draw(struct dashboard *dashboard) {
    const struct figures *figures = &dashboard->figures;
    const char *warning = dashboard->error.kind       ? dashboard->error.message
                          : figures->notice.row_count ? text_of(*figures->notice.values)
                                                      : NULL;
    int end = LINES - 1 - (warning != NULL);
    erase();
    draw_title(figures);
    if (dashboard->page.site) {
        site_page_draw(&dashboard->page, 1, end);
    } else {
        int height = LINES < FEWEST_ROWS_FOR_CHARTS ? 0
                     : LINES / 5 < TALLEST_CHART    ? LINES / 5
                                                    : TALLEST_CHART;
        site_list_draw(&dashboard->list, &figures->sites, charts_draw(figures, 1, height), end);
    }
    if (warning) draw_line(end, STYLE_WARNING, warning);
    char *keys = describe_keys(dashboard);
    if (LINES > 1) draw_line(LINES - 1, STYLE_BAR, keys);
    free(keys);
    refresh();
}

static void list_sites(struct dashboard *dashboard) {
    struct site_list *list = &dashboard->list;
    struct picoql_error error;
    if (figures_list(&dashboard->figures, list->order, site_list_wanted(list), &error))
        site_list_follow(list, &dashboard->figures.sites);
    else
        dashboard->error = error;
}

static void zero_growth(struct dashboard *dashboard) {
    struct picoql_error error;
    if (figures_zero_growth(&dashboard->figures, &error))
        list_sites(dashboard);
    else
        dashboard->error = error;
}

static void sample(struct dashboard *dashboard) {
    double started = interval_now();
    if (figures_sample(&dashboard->figures, &dashboard->error)) {
        dashboard->error.kind = PICOQL_OK;
        list_sites(dashboard);
    }
    // The first sample is the slowest by far, since it has the server name the program's code.
    double now = interval_now(), rest = dashboard->next_sample ? REST_PER_SAMPLE * (now - started) : 0;
    if (rest > LONGEST_REST_SECONDS) rest = LONGEST_REST_SECONDS;
    dashboard->next_sample = now + (rest > dashboard->every ? rest : dashboard->every);
}

static void open_site(struct dashboard *dashboard) {
    const struct picoql_result *sites = &dashboard->figures.sites;
    if (!sites->row_count) return;
    int64_t site = dashboard->page.site;
    if (!site)
        site = dashboard->list.followed = picoql_result_row(sites, dashboard->list.selected)[SITE_ID].integer;
    if (site_page_open(&dashboard->page, &dashboard->figures, site, &dashboard->error)) {
        draw(dashboard);
        if (site_page_find_holders(&dashboard->page, &dashboard->figures, &dashboard->error)) return;
    }
    site_page_close(&dashboard->page);
}

static void move_by(struct dashboard *dashboard, int rows) {
    if (dashboard->page.site) {
        dashboard->page.first += rows;
        return;
    }
    site_list_move(&dashboard->list, &dashboard->figures.sites, rows);
    if ((size_t)dashboard->list.selected + LINES >= dashboard->figures.sites.row_count) list_sites(dashboard);
}

static void sort_by(struct dashboard *dashboard, const char *order) {
    if (dashboard->page.site) return;
    dashboard->list = (struct site_list){.order = order};
    list_sites(dashboard);
}

static void take_key(struct dashboard *dashboard, int key) {
    int height = dashboard->page.site ? dashboard->page.height : dashboard->list.height;
    switch (key) {
    case 'l': sort_by(dashboard, "live"); break;
    case 'g': sort_by(dashboard, "growth"); break;
    case 'r': sort_by(dashboard, "rate"); break;
    case 'p': sort_by(dashboard, "peak"); break;
    case 'z': zero_growth(dashboard); break;
    case KEY_UP:
    case 'k': move_by(dashboard, -1); break;
    case KEY_DOWN:
    case 'j': move_by(dashboard, 1); break;
    case KEY_PPAGE: move_by(dashboard, -height); break;
    case KEY_NPAGE:
    case ' ': move_by(dashboard, height); break;
    case KEY_HOME:
        dashboard->page.first = 0;
        sort_by(dashboard, dashboard->list.order);
        break;
    case KEY_ENTER:
    case KEY_RIGHT:
    case '\n': open_site(dashboard); break;
    case KEY_BACKSPACE:
    case KEY_LEFT:
    case ESCAPE: site_page_close(&dashboard->page); break;
    case KEY_RESIZE: list_sites(dashboard); break;
    case CONTROL_L: clearok(curscr, true); break;
    default: break;
    }
}

static bool is_waiting_for_samples(const struct dashboard *dashboard) {
    return dashboard->figures.is_live && dashboard->error.kind != PICOQL_ERROR_GONE;
}

// A terminal that has hung up is no longer one, and would give ERR without end.
static void interact(struct dashboard *dashboard) {
    while (!ending_signal && isatty(STDIN_FILENO)) {
        draw(dashboard);
        double wait_ms = is_waiting_for_samples(dashboard) ? 1000 * (dashboard->next_sample - interval_now())
                                                           : LONGEST_WAIT_MS;
        timeout(wait_ms < 0 ? 0 : wait_ms < LONGEST_WAIT_MS ? (int)wait_ms + 1 : LONGEST_WAIT_MS);
        int key = getch();
        if (key == 'q') return;
        take_key(dashboard, key);
        if (is_waiting_for_samples(dashboard) && !ending_signal && interval_now() >= dashboard->next_sample)
            sample(dashboard);
    }
}

bool dashboard_run(struct target *target, const char *order, double every, struct picoql_error *error) {
    struct dashboard dashboard = {.figures = {.target = target}, .list = {.order = order}, .every = every};
    // Before ncurses, which would otherwise install handlers of its own.
    signalled_target = target;
    handle_signals(on_signal);
    if (screen_open(&dashboard.error)) {
        draw_line(0, STYLE_FAINT, "Reading...");
        refresh();
        sample(&dashboard);
        if (!dashboard.error.kind) interact(&dashboard);
        screen_close();
    }
    handle_signals(SIG_DFL);
    site_page_close(&dashboard.page);
    figures_deinit(&dashboard.figures);
    if (ending_signal && ending_signal != SIGINT) raise(ending_signal);
    *error = dashboard.error;
    return !error->kind || error->kind == PICOQL_ERROR_CANCELLED;
}
