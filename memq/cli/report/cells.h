// Text from a profile or a user, made fit for people to read. Make and print cells only while
// utf8_locale() is in use.
#pragma once

#include <wchar.h>

// The caller frees what these return. It holds only printable characters, and from the second, line feeds.
wchar_t *cell_of_text(const char *text);
wchar_t *cell_of_lines(const char *text);

// Terminal columns.
int cell_width(const wchar_t *text);

// Takes from `*text` what fits in `width` columns, breaking between words if it can, and stopping before a
// line feed. Returns how many characters that is, and their width in `*used`.
int cell_take_line(const wchar_t **text, int width, int *used);
