// The terminal, through ncurses. All text goes through here, so that none of it can act on the terminal.
#pragma once

#include "picoql/error.h"

enum style { STYLE_PLAIN, STYLE_FAINT, STYLE_HEADING, STYLE_BAR, STYLE_HEAP, STYLE_OTHER, STYLE_WARNING };

// What is left of a row: the columns from `x` up to `end`. Writing moves `x` on, and drops what does not fit.
struct pen {
    int y, x, end;
};

// Fails if standard input or output is no terminal.
bool screen_check(struct picoql_error *error);

bool screen_open(struct picoql_error *error);
void screen_close(void);

// Whether the terminal takes UTF-8. If not, it gets only ASCII.
bool screen_has_unicode(void);

struct pen screen_row(int y);

// In columns.
int screen_width_of(const char *text);

void screen_write(struct pen *pen, enum style style, const char *text);

// Pads the text on its left to `width` columns.
void screen_write_right(struct pen *pen, enum style style, const char *text, int width);

// Shortens a name to make room for its tail, such as its file and line. A tail is whole or left out, since a
// part of a number would mislead.
void screen_write_name(struct pen *pen, enum style style, const char *name, const char *tail);

// Blanks to the end.
void screen_fill(struct pen *pen, enum style style);
