#include "memq/options/option.h"

enum { DOC_COLUMN = 28, LINE_WIDTH = 100, MOST_WORDS_INLINE = 48 };

static void put_char(struct option_text *out, char character) {
    if (out->length + 1 < sizeof out->bytes) out->bytes[out->length++] = character;
    out->bytes[out->length] = '\0';
}

static void put_all(struct option_text *out, const char *const *texts) {
    for (; *texts; texts++)
        for (const char *at = *texts; *at; at++) put_char(out, *at);
}

#define PUT(out, ...) put_all(out, (const char *const[]){__VA_ARGS__, NULL})

static void put_number(struct option_text *out, uint64_t number, unsigned base) {
    if (number >= base) put_number(out, number / base, base);
    put_char(out, "0123456789abcdef"[number % base]);
}

static size_t length_before(const char *text, char stop) {
    size_t length = 0;
    while (text[length] && text[length] != stop) length++;
    return length;
}

const char *option_skip(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return NULL;
    return text;
}

// The position among `words` of the first `length` characters of `text`, or -1.
static int find_word(const char *words, const char *text, size_t length) {
    for (int position = 0;; position++) {
        size_t own_length = length_before(words, ','), same = 0;
        while (same < length && words[same] == text[same]) same++;
        if (same == length && length == own_length) return position;
        if (!words[own_length]) return -1;
        words += own_length + sizeof ", " - 1;
    }
}

static bool parse_set(const char *words, const char *text, int64_t *bits) {
    *bits = find_word("none, all", text, length_before(text, '\0'));
    for (const char *at = words; *bits > 0 && *at; at++)
        if (*at == ',') *bits = *bits << 1 | 1;
    if (*bits >= 0) return true;
    for (*bits = 0;; text++) {
        size_t length = length_before(text, ',');
        int position = find_word(words, text, length);
        if (position < 0) return false;
        *bits |= INT64_C(1) << position;
        text += length;
        if (!*text) return true;
    }
}

static bool parse_number(const char *text, int base, int64_t *number) {
    if (base == 16 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) text += 2;
    *number = 0;
    do {
        int digit = *text >= 'a' ? *text - 'a' + 10 : *text >= 'A' ? *text - 'A' + 10 : *text - '0';
        if (digit < 0 || digit >= (*text >= 'A' ? base : 10)) return false;
        if (*number > (INT64_MAX - digit) / base) return false;
        *number = *number * base + digit;
    } while (*++text);
    return true;
}

const char *option_parse(const struct option_spec *option, const char *text, int64_t *number,
                         struct option_text *buffer) {
    int base = option->kind == OPTION_IS_HEX ? 16 : 10;
    const char *radix = base == 16 ? "0x" : "";
    *number = buffer->length = 0;
    switch (option->kind) {
    case OPTION_IS_TEXT:
        if (option->check) return option->check(text);
        return *text || option->is_internal ? NULL : "Give a value.";
    case OPTION_IS_NUMBER:
    case OPTION_IS_HEX:
        if (parse_number(text, base, number) && *number >= option->min && *number <= option->max) return NULL;
        PUT(buffer, "Give a whole number from ", radix);
        put_number(buffer, option->min, base);
        PUT(buffer, " to ", radix);
        put_number(buffer, option->max, base);
        break;
    case OPTION_IS_WORD:
        *number = find_word(option->value, text, length_before(text, '\0'));
        if (*number >= 0) return NULL;
        PUT(buffer, "Give one of ", option->value);
        break;
    case OPTION_IS_SET:
        if (parse_set(option->value, text, number)) return NULL;
        PUT(buffer, "Give all, none, or some of ", option->value);
        break;
    }
    put_char(buffer, '.');
    return buffer->bytes;
}

// Continues the line in `out`, which has the option's name.
static void put_wrapped(struct option_text *out, const char *text) {
    size_t column = out->length;
    for (bool is_first = true; *text; is_first = false) {
        size_t length = length_before(text, ' ');
        if (is_first ? column + 2 > DOC_COLUMN : column + 1 + length > LINE_WIDTH) {
            put_char(out, '\n');
            column = 0;
        }
        do put_char(out, ' ');
        while (++column < DOC_COLUMN);
        for (column += length; length; length--) put_char(out, *text++);
        text += *text == ' ';
    }
}

const char *option_help(const struct option_spec *option, const char *margin, struct option_text *buffer) {
    bool is_set = option->kind == OPTION_IS_SET, has_words = is_set || option->kind == OPTION_IS_WORD;
    bool has_many = has_words && length_before(option->value, '\0') > MOST_WORDS_INLINE;
    buffer->length = 0;
    PUT(buffer, margin, "--", option->name, option->value ? "=" : "");
    for (const char *at = !has_many ? option->value : is_set ? "LIST" : "NAME"; at && *at; at++)
        if (*at != ' ') put_char(buffer, *at == ',' && option->kind == OPTION_IS_WORD ? '|' : *at);

    struct option_text doc = {0};
    PUT(&doc, option->doc, option->repeats ? "; repeatable" : "");
    if (has_many) PUT(&doc, is_set ? ". Some of: " : ". One of: ", option->value);
    if (option->default_value) PUT(&doc, " [", option->default_value, "]");
    put_wrapped(buffer, doc.bytes);
    put_char(buffer, '\n');
    return buffer->bytes;
}
