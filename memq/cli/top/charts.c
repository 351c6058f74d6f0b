#include "memq/cli/top/charts.h"

#include <curses.h>
#include <stdlib.h>

#include "memq/cli/interval.h"
#include "memq/cli/top/screen.h"
#include "memq/client/memory.h"
#include "memq/common/sql_functions.h"

enum { STEPS = 8, GAP = 2, NARROWEST_PAIR = 76 };

struct chart {
    int level, most;  // Columns of the timeline: the bytes at the end of an interval, and the most within it.
    enum style style;
    int x, width;
};

static double last(const struct picoql_result *timeline, int column) {
    return number_of(picoql_result_row(timeline, timeline->row_count - 1)[column]);
}

static double highest(const struct picoql_result *timeline, int column) {
    double most = 0;
    for (size_t i = 0; i < timeline->row_count; i++)
        if (number_of(picoql_result_row(timeline, i)[column]) > most)
            most = number_of(picoql_result_row(timeline, i)[column]);
    return most;
}

static int column_at(double share, int width) {
    return share >= 1 ? width - 1 : share > 0 ? (int)(share * width) : 0;
}

// An interval is long when the program rested for the latter part of it. So its peak is drawn at its start,
// and the rest at the level of its end. The caller frees the bars.
static double *measure_bars(const struct figures *figures, const struct chart *chart) {
    const struct picoql_result *timeline = &figures->timeline;
    double *bars = new_array(chart->width, sizeof *bars);
    int from = 0;
    for (size_t i = 0; i < timeline->row_count; i++) {
        const struct picoql_value *moment = picoql_result_row(timeline, i);
        bool is_last = i + 1 == timeline->row_count || figures->duration <= 0;
        int to = column_at(is_last ? 1 : number_of(moment[MOMENT_SECONDS]) / figures->duration, chart->width);
        for (int x = from; x <= to; x++) {
            double bytes = number_of(moment[x == from ? chart->most : chart->level]);
            if (bytes > bars[x]) bars[x] = bytes;
        }
        from = to;
    }
    return bars;
}

static const char *cell(int steps) {
    static const char *const blocks[STEPS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[STEPS + 1] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    return (screen_has_unicode() ? blocks : plain)[steps < 0 ? 0 : steps > STEPS ? STEPS : steps];
}

static struct pen pen_of(const struct chart *chart, int y) {
    return (struct pen){y, chart->x, chart->x + chart->width};
}

static void draw_bars(const struct figures *figures, const struct chart *chart, int y, int height) {
    double *bars = measure_bars(figures, chart), top = highest(&figures->timeline, chart->most);
    for (int row = 0; row < height; row++) {
        struct pen pen = pen_of(chart, y + height - 1 - row);
        for (int x = 0; x < chart->width; x++) {
            int steps = bars[x] > 0 && bars[x] <= top ? 1 + (int)(bars[x] / top * (height * STEPS - 1)) : 0;
            screen_write(&pen, chart->style, cell(steps - row * STEPS));
        }
    }
    free(bars);
    struct pen axis = pen_of(chart, y + height);
    char *duration = interval_text(figures->duration);
    screen_write(&axis, STYLE_FAINT, "0");
    screen_write_right(&axis, STYLE_FAINT, duration, axis.end - axis.x);
    free(duration);
}

// Release it with sqlite3_free(). A program that was killed has no resident set at its end.
static char *title_of_other(const struct figures *figures) {
    const struct picoql_result *timeline = &figures->timeline;
    bool is_native = number_of(figures->run.values[RUN_IS_NATIVE]);
    bool is_known = picoql_result_row(timeline, timeline->row_count - 1)[MOMENT_OTHER].type != PICOQL_NULL;
    return allocated(
        sqlite3_mprintf("%s %z, highest %z", is_native ? "Resident" : "Mapped",
                        is_known ? human_size_text(last(timeline, MOMENT_OTHER)) : sqlite3_mprintf("unknown"),
                        human_size_text(highest(timeline, MOMENT_OTHER))));
}

int charts_draw(const struct figures *figures, int y, int height) {
    const struct picoql_result *timeline = &figures->timeline;
    const char *title = text_of(figures->run.values[RUN_HEAP]);
    // Nearly every program has a few small mappings.
    double least =
        number_of(figures->run.values[RUN_IS_NATIVE]) ? 0 : highest(timeline, MOMENT_MOST_HEAP) / 10;
    bool has_other = highest(timeline, MOMENT_OTHER) > least, is_pair = has_other && COLS >= NARROWEST_PAIR;
    struct chart heap = {MOMENT_HEAP, MOMENT_MOST_HEAP, STYLE_HEAP, 0, is_pair ? (COLS - GAP) / 2 : COLS};
    struct chart other = {MOMENT_OTHER, MOMENT_OTHER, STYLE_OTHER, 0, COLS};
    if (is_pair) other.x = heap.width + GAP, other.width = COLS - other.x;

    struct pen pen = pen_of(&heap, y);
    screen_write(&pen, STYLE_HEADING, title);
    if (has_other) {
        char *other_title = title_of_other(figures);
        pen = pen_of(&other, is_pair ? y : ++y);
        screen_write(&pen, STYLE_HEADING, other_title);
        sqlite3_free(other_title);
    }
    if (!height || !timeline->row_count) return y + 1;
    draw_bars(figures, &heap, y + 1, height);
    if (is_pair) draw_bars(figures, &other, y + 1, height);
    return y + height + 2;
}
