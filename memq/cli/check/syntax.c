#include "memq/cli/check/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "memq/client/memory.h"
#include "picoql/query.h"
#include "picoql/token.h"

#define BLANKS " \t\r"

#define FOR_EACH_TOKEN(token, text)                                                                          \
    for (struct picoql_token token = picoql_token_at(text); (token).kind != PICOQL_TOKEN_END;                \
         (token) = picoql_token_at((token).end))

static const char *past_blanks(const char *text) { return text + strspn(text, BLANKS); }

static bool is_line_comment(struct picoql_token token) {
    return token.kind == PICOQL_TOKEN_COMMENT && *token.start == '-';
}

const char *syntax_next_header(const char *text, char **name) {
    static const char keyword[] = "rule:";
    FOR_EACH_TOKEN(token, text) {
        if (!is_line_comment(token)) continue;
        const char *start = past_blanks(token.start + 2), *end = token.end;
        if (strncmp(start, keyword, strlen(keyword)) != 0) continue;
        start = past_blanks(start + strlen(keyword));
        while (end > start && strchr(BLANKS, end[-1])) end--;
        *name = allocated(strndup(start, end - start));
        return token.start;
    }
    *name = NULL;
    return strchr(text, '\0');
}

// `Rule: x`, `rules : x` and `rule x`, but no sentence about rules. Any other slip is caught by the query
// that it leaves without a header.
static bool resembles_header(struct picoql_token comment) {
    const char *word = comment.start + strspn(comment.start, "-/*" BLANKS);
    if (word >= comment.end || strncasecmp(word, "rule", 4) != 0) return false;
    bool is_plural = tolower((unsigned char)word[4]) == 's';
    const char *after = word + 4 + is_plural, *rest = past_blanks(after);
    if (*rest == ':') return !is_plural || past_blanks(rest + 1) < comment.end;
    const char *name_end = rest + strcspn(rest, BLANKS "\n");
    return !is_plural && rest > after && name_end > rest && past_blanks(name_end) == comment.end;
}

static bool is_unclosed(struct picoql_token token) {
    return token.kind == PICOQL_TOKEN_COMMENT && !is_line_comment(token) && !strstr(token.start + 2, "*/");
}

static struct syntax_fault check_tokens(const char *text) {
    FOR_EACH_TOKEN(token, text) {
        if (is_unclosed(token)) return (struct syntax_fault){token.start, "this comment is never closed"};
        if (is_line_comment(token) && resembles_header(token))
            return (struct syntax_fault){token.start, "a header must be spelt `-- rule: NAME`"};
        if (*token.start == '?')
            return (struct syntax_fault){token.start, "a parameter needs a name, as in :limit"};
    }
    return (struct syntax_fault){0};
}

static bool is_word(struct picoql_token token, const char *word) {
    return (size_t)(token.end - token.start) == strlen(word) &&
           strncasecmp(token.start, word, strlen(word)) == 0;
}

// After WITH, the verb is the first word that follows a closing parenthesis and is not AS.
static struct picoql_token verb_of(const char *statement) {
    struct picoql_token token = picoql_token_at(statement);
    if (!is_word(token, "WITH")) return token;
    for (int depth = 0; token.kind != PICOQL_TOKEN_END;) {
        depth += (*token.start == '(') - (*token.start == ')');
        bool has_closed = *token.start == ')' && depth == 0;
        token = picoql_token_skip_blanks(token.end);
        if (has_closed && token.kind == PICOQL_TOKEN_WORD && !is_word(token, "AS")) break;
    }
    return token;
}

struct syntax_fault syntax_check_setup(const char *text) {
    struct syntax_fault fault = check_tokens(text);
    const char *start;
    for (size_t length; !fault.message && picoql_next_statement(&text, &start, &length);)
        if (!is_word(verb_of(start), "CREATE") && !is_word(verb_of(start), "INSERT"))
            fault = (struct syntax_fault){start,
                                          "only CREATE and INSERT may come before the first `-- rule: NAME`"};
    return fault;
}

struct syntax_fault syntax_check_rule(const char *text) {
    struct syntax_fault fault = check_tokens(strchrnul(text, '\n'));
    if (fault.message) return fault;
    const char *rest = text, *start;
    size_t length;
    if (!picoql_next_statement(&rest, &start, &length)) return (struct syntax_fault){text, "it has no query"};
    struct picoql_token verb = verb_of(start);
    // With no verb at all, SQLite can say better what is missing.
    if (verb.kind != PICOQL_TOKEN_END && !is_word(verb, "SELECT") && !is_word(verb, "VALUES"))
        return (struct syntax_fault){verb.start, "this is no query; a rule is one SELECT"};
    if (picoql_next_statement(&rest, &start, &length))
        return (struct syntax_fault){start, "a second statement follows; is its `-- rule: NAME` missing?"};
    return fault;
}

char *syntax_comments(const char *text) {
    char *comments = new_array(strlen(text) + 2, 1), *end = comments;
    FOR_EACH_TOKEN(token, text)
    if (is_line_comment(token)) end += sprintf(end, "%.*s\n", (int)(token.end - token.start), token.start);
    return comments;
}
