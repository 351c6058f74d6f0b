#include "picoql/print/cell.h"

#include <math.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

struct character {
    const char *bytes;
    int size;
    int32_t code;  // -1 for a byte that is not UTF-8
};

static struct character character_at(const char *text, const char *end) {
    if ((unsigned char)*text < 0x80) return (struct character){text, 1, *text};
    wchar_t code;
    ssize_t size = (ssize_t)mbrtowc(&code, text, end - text, &(mbstate_t){0});
    return size > 0 && code <= 0x10FFFF ? (struct character){text, (int)size, code}
                                        : (struct character){text, 1, -1};
}

int picoql_text_width(const char *text, size_t size) {
    int width = 0;
    for (const char *end = text + size; text < end;) {
        struct character c = character_at(text, end);
        width += c.code < 0x80 ? 1 : wcwidth(c.code);
        text += c.size;
    }
    return width;
}

// Direction overrides count as printable, yet they reorder the rest of the row.
static bool is_harmless(int32_t code) {
    return code >= 0 && iswprint(code) && !(code >= 0x202A && code <= 0x202E) &&
           !(code >= 0x2066 && code <= 0x2069);
}

static void append_visible(sqlite3_str *cell, struct character c) {
    if (c.code == '\n' || is_harmless(c.code))
        sqlite3_str_append(cell, c.bytes, c.size);
    else if (c.code == '\t' || c.code == '\r')
        sqlite3_str_appendall(cell, c.code == '\t' ? "\\t" : "\\r");
    else
        for (int i = 0; i < c.size; i++) sqlite3_str_appendf(cell, "\\x%02x", (unsigned char)c.bytes[i]);
}

// Underscores make emphasis only where they end a word, so live_bytes needs no escape.
static bool ends_word(const char *text, const char *end) {
    while (text < end && *text == '_') text++;
    return text == end || !iswalnum(character_at(text, end).code);
}

static void append_markdown(sqlite3_str *cell, struct character c, const char *end) {
    if (c.code == '\n') {
        sqlite3_str_appendall(cell, "<br>");
        return;
    }
    if ((c.code > 0 && c.code < 0x80 && strchr("\\|<&*`[~$", c.code)) ||
        (c.code == '_' && ends_word(c.bytes, end)))
        sqlite3_str_appendchar(cell, 1, '\\');
    append_visible(cell, c);
}

static void append_json(sqlite3_str *cell, struct character c) {
    if (c.code == '"' || c.code == '\\')
        sqlite3_str_appendf(cell, "\\%c", c.code);
    else if (c.code == '\n')
        sqlite3_str_appendall(cell, "\\n");
    else if (c.code < ' ' || (c.code >= 0x7F && c.code < 0xA0))
        sqlite3_str_appendf(cell, "\\u%04x", c.code < 0 ? 0xFFFD : c.code);
    else
        sqlite3_str_append(cell, c.bytes, c.size);
}

// Some spreadsheets split at a semicolon too.
static bool needs_csv_quotes(struct picoql_value text) {
    for (uint32_t i = 0; i < text.size; i++)
        if ((unsigned char)text.bytes[i] < ' ' || strchr(",;\"", text.bytes[i])) return true;
    return text.size == 0;  // which tells it from NULL
}

static const char *past(const char *text, const char *end, const char *characters) {
    while (text < end && *text && strchr(characters, *text)) text++;
    return text;
}

// Spreadsheets may trim blanks. Looking past apostrophes lets a reader take off just the one that is added.
static bool resembles_formula(struct picoql_value text) {
    const char *end = text.bytes + text.size, *first = past(text.bytes, end, " \n'");
    if (past(first, end, "=+-@\t\r") == first) return false;
    const char *rest = past(first + 1, end, "0123456789.");
    bool is_number = (*first == '-' || *first == '+') && first == text.bytes && rest > first + 1 &&
                     past(rest, end, "%") == end;
    return !is_number;
}

// How many bytes from `text` on stand for themselves in `mode`.
static int plain_length(enum picoql_mode mode, const char *text, const char *end) {
    const char *next = text;
    if (mode != PICOQL_MODE_MARKDOWN)
        while (next < end && *next >= ' ' && *next <= '~' && *next != '"' && *next != '\\') next++;
    return (int)(next - text);
}

static void append_text(sqlite3_str *cell, enum picoql_mode mode, struct picoql_value text) {
    bool quoted = mode == PICOQL_MODE_JSON || (mode == PICOQL_MODE_CSV && needs_csv_quotes(text));
    bool formula = mode == PICOQL_MODE_CSV && resembles_formula(text);
    sqlite3_str_appendchar(cell, quoted, '"');
    sqlite3_str_appendchar(cell, formula, '\'');
    for (const char *next = text.bytes, *end = next + text.size; next < end;) {
        int plain = plain_length(mode, next, end);
        sqlite3_str_append(cell, next, plain);
        if ((next += plain) == end) break;
        struct character c = character_at(next, end);
        next += c.size;
        switch (mode) {
        case PICOQL_MODE_JSON: append_json(cell, c); break;
        case PICOQL_MODE_MARKDOWN: append_markdown(cell, c, end); break;
        case PICOQL_MODE_CSV:
            sqlite3_str_appendchar(cell, c.code == '"', '"');
            sqlite3_str_append(cell, c.bytes, c.size);
            break;
        default: append_visible(cell, c);
        }
    }
    sqlite3_str_appendchar(cell, quoted, '"');
}

static void append_blob(sqlite3_str *cell, enum picoql_mode mode, struct picoql_value blob) {
    sqlite3_str_appendall(cell, mode == PICOQL_MODE_JSON ? "\"x'" : "x'");
    for (uint32_t i = 0; i < blob.size; i++) sqlite3_str_appendf(cell, "%02x", (unsigned char)blob.bytes[i]);
    sqlite3_str_appendall(cell, mode == PICOQL_MODE_JSON ? "'\"" : "'");
}

// JSON is for programs, so it gets the digits that read back as the same number.
static void append_real(sqlite3_str *cell, enum picoql_mode mode, double real) {
    char digits[40];
    sqlite3_snprintf(sizeof digits, digits, "%!.15g", real);
    if (mode != PICOQL_MODE_JSON) {
        sqlite3_str_appendall(cell, digits);
        return;
    }
    for (int precision = 16; precision <= 17 && strtod(digits, NULL) != real; precision++)
        snprintf(digits, sizeof digits, "%.*g", precision, real);
    sqlite3_str_appendall(cell, !isinf(real) ? digits : real > 0 ? "1e999" : "-1e999");
}

void picoql_cell_render(sqlite3_str *cell, enum picoql_mode mode, struct picoql_value value) {
    sqlite3_str_reset(cell);
    if (mode == PICOQL_MODE_LIST && (value.type == PICOQL_TEXT || value.type == PICOQL_BLOB)) {
        sqlite3_str_append(cell, value.bytes, (int)value.size);
        return;
    }
    switch (value.type) {
    case PICOQL_NULL: sqlite3_str_appendall(cell, mode == PICOQL_MODE_JSON ? "null" : ""); break;
    case PICOQL_INTEGER: sqlite3_str_appendf(cell, "%lld", (long long)value.integer); break;
    case PICOQL_REAL: append_real(cell, mode, value.real); break;
    case PICOQL_TEXT: append_text(cell, mode, value); break;
    case PICOQL_BLOB: append_blob(cell, mode, value); break;
    }
}
