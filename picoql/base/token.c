#include "picoql/token.h"

#include "picoql/query.h"

static bool is_word_character(unsigned char c) {
    return c >= 0x80 || c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static const char *past(const char *text, const char *closer) {
    const char *found = strstr(text, closer);
    return found ? found + strlen(closer) : text + strlen(text);
}

struct picoql_token picoql_token_at(const char *text) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (!*text) return (struct picoql_token){PICOQL_TOKEN_END, text, text};
    if (strchr(" \t\n\f\r", *text)) return (struct picoql_token){PICOQL_TOKEN_BLANK, text, text + 1};
    if (strncmp(text, byte_order_mark, 3) == 0)
        return (struct picoql_token){PICOQL_TOKEN_BLANK, text, text + 3};
    if (strncmp(text, "--", 2) == 0)
        return (struct picoql_token){PICOQL_TOKEN_COMMENT, text, strchrnul(text, '\n')};
    if (strncmp(text, "/*", 2) == 0)
        return (struct picoql_token){PICOQL_TOKEN_COMMENT, text, past(text + 2, "*/")};
    if (strchr("'\"`[", *text)) {
        // A doubled quote reads as two adjacent tokens, which ends in the same place.
        const char closer[] = {*text == '[' ? ']' : *text, '\0'};
        return (struct picoql_token){PICOQL_TOKEN_QUOTED, text, past(text + 1, closer)};
    }
    const char *end = text;
    while (is_word_character(*end)) end++;
    return end > text ? (struct picoql_token){PICOQL_TOKEN_WORD, text, end}
                      : (struct picoql_token){PICOQL_TOKEN_OTHER, text, text + 1};
}

struct picoql_token picoql_token_skip_blanks(const char *text) {
    struct picoql_token token = picoql_token_at(text);
    while (token.kind == PICOQL_TOKEN_BLANK || token.kind == PICOQL_TOKEN_COMMENT)
        token = picoql_token_at(token.end);
    return token;
}

bool picoql_next_statement(const char **text, const char **start, size_t *length) {
    struct picoql_token token = picoql_token_skip_blanks(*text);
    while (*token.start == ';') token = picoql_token_skip_blanks(token.end);
    *start = token.start;
    *text = token.end;
    while (token.kind != PICOQL_TOKEN_END && *token.start != ';') {
        token = picoql_token_skip_blanks(token.end);
        if (token.kind != PICOQL_TOKEN_END) *text = token.end;
    }
    *length = *text - *start;
    return *length > 0;
}
