// Text from a program or a user can hold any byte but NUL. Reports, checks and exports all show it this way.
#pragma once

#include <locale.h>
#include <stdio.h>

// For uselocale(): such text is UTF-8, whatever the user's locale.
locale_t utf8_locale(void);

// One line of UTF-8: what cannot be printed, and the ASCII characters in `reserved`, become \xNN.
// NULL becomes "???". The caller frees the text.
char *printable_name(const char *name, const char *reserved);

// The same, but all that is not ASCII becomes \xNN too.
char *printable_ascii(const char *name);

// Like printable_name(), but it keeps line feeds.
char *printable_lines(const char *text);

void write_printable(FILE *out, const char *name, const char *reserved);

// say() for each printable line of the text, which may be NULL.
void say_lines(const char *text);

// The printable name as a JSON string.
void write_json_name(FILE *out, const char *name);
