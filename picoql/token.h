// Just enough of SQL's lexical rules to tell names and semicolons from strings and comments.
#ifndef PICOQL_TOKEN_H
#define PICOQL_TOKEN_H

#ifdef __cplusplus
extern "C" {
#endif

enum picoql_token_kind {
    PICOQL_TOKEN_END,
    PICOQL_TOKEN_BLANK,    // one blank character, or a byte order mark
    PICOQL_TOKEN_COMMENT,  // without the line's end
    PICOQL_TOKEN_WORD,
    PICOQL_TOKEN_QUOTED,
    PICOQL_TOKEN_OTHER,  // one character
};

struct picoql_token {
    enum picoql_token_kind kind;
    const char *start, *end;
};

struct picoql_token picoql_token_at(const char *text);

// The first token at or after `text` that is no blank and no comment.
struct picoql_token picoql_token_skip_blanks(const char *text);

#ifdef __cplusplus
}
#endif

#endif
