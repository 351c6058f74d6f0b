#include "memq/cli/top/screen.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "memq/cli/printable.h"
#include "memq/client/memory.h"

// Over a slow link, the bytes of an arrow key can arrive this far apart.
enum { ESCAPE_MS = 100 };

enum { SHORTEST_NAME = 12 };

static SCREEN *screen;

bool screen_check(struct picoql_error *error) {
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           picoql_fail(error, PICOQL_ERROR_FAILED,
                       "top needs a terminal; give ssh the option -t, or print the sites with "
                       "`memq script TARGET live`");
}

// A style's number is that of its colour pair.
static void choose_colors(void) {
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !has_colors() || start_color() != OK || use_default_colors() != OK) return;
    init_pair(STYLE_HEAP, COLOR_CYAN, -1);
    init_pair(STYLE_OTHER, COLOR_MAGENTA, -1);
    init_pair(STYLE_WARNING, COLOR_YELLOW, -1);
}

bool screen_open(struct picoql_error *error) {
    screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        if (screen) screen_close();
        char *name = printable_name(getenv("TERM") ? getenv("TERM") : "", "");
        picoql_fail(error, PICOQL_ERROR_FAILED, "cannot draw on a terminal with TERM='%s'; try TERM=xterm",
                    name);
        free(name);
        return false;
    }
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(ESCAPE_MS);
    curs_set(0);
    choose_colors();
    return true;
}

void screen_close(void) {
    endwin();
    delscreen(screen);
}

bool screen_has_unicode(void) { return strcmp(nl_langinfo(CODESET), "UTF-8") == 0; }

struct pen screen_row(int y) {
    return (struct pen){.y = y, .end = y >= 0 && y < LINES ? COLS : 0};
}

static void set_style(enum style style) {
    static const attr_t attributes[STYLE_WARNING + 1] = {
        [STYLE_FAINT] = A_DIM, [STYLE_HEADING] = A_BOLD, [STYLE_BAR] = A_REVERSE, [STYLE_WARNING] = A_BOLD};
    attr_set(attributes[style], (short)(style >= STYLE_HEAP && (int)style < COLOR_PAIRS ? style : 0), NULL);
}

// The caller frees it.
static wchar_t *widen(const char *text) {
    char *safe = screen_has_unicode() ? printable_name(text, "") : printable_ascii(text);
    size_t size = strlen(safe) + 1;
    wchar_t *wide = new_array(size, sizeof *wide);
    mbstowcs(wide, safe, size - 1);
    free(safe);
    return wide;
}

// How many characters of `wide` fit in `room` columns; `*width` gets the columns that they take.
static int fit(const wchar_t *wide, int room, int *width) {
    int count = 0;
    for (*width = 0; wide[count] && *width + abs(wcwidth(wide[count])) <= room; count++)
        *width += abs(wcwidth(wide[count]));
    return count;
}

int screen_width_of(const char *text) {
    wchar_t *wide = widen(text);
    int width;
    fit(wide, INT32_MAX - 2, &width);
    free(wide);
    return width;
}

static void write_wide(struct pen *pen, enum style style, const wchar_t *wide) {
    int width, count = fit(wide, pen->end - pen->x, &width);
    set_style(style);
    if (width) mvaddnwstr(pen->y, pen->x, wide, count);
    pen->x += width;
}

void screen_write(struct pen *pen, enum style style, const char *text) {
    wchar_t *wide = widen(text);
    write_wide(pen, style, wide);
    free(wide);
}

static void pad(struct pen *pen, enum style style, int count) {
    set_style(style);
    for (; count > 0 && pen->x < pen->end; count--) mvaddch(pen->y, pen->x++, ' ');
}

void screen_write_right(struct pen *pen, enum style style, const char *text, int width) {
    pad(pen, style, width - screen_width_of(text));
    screen_write(pen, style, text);
}

// A qualified name says most at its end, so it loses its middle.
static void write_shortened(struct pen *pen, enum style style, const char *name, int room) {
    wchar_t *wide = widen(name);
    int end = pen->x + room, skipped;
    struct pen start = {pen->y, pen->x, pen->x + room / 4};
    write_wide(&start, style, wide);
    pen->x = start.x;
    screen_write(pen, style, "...");
    const wchar_t *rest = wide + fit(wide, screen_width_of(name) - (end - pen->x), &skipped);
    write_wide(pen, style, rest + (screen_width_of(name) - skipped > end - pen->x));
    free(wide);
}

void screen_write_name(struct pen *pen, enum style style, const char *name, const char *tail) {
    int room = pen->end - pen->x - screen_width_of(tail);
    bool fits = screen_width_of(name) <= room;
    if (fits || room < SHORTEST_NAME)
        screen_write(pen, style, name);
    else
        write_shortened(pen, style, name, room);
    if (fits || room >= SHORTEST_NAME) screen_write(pen, style, tail);
}

void screen_fill(struct pen *pen, enum style style) { pad(pen, style, pen->end - pen->x); }
