// Reads the documentation in a view's comments; schema.h has the syntax.
#include <ctype.h>

#include "picoql/base/base.h"
#include "picoql/catalog/catalog.h"
#include "picoql/token.h"

// If a line comment reads `-- label: text`, or has no label and `label` is empty, narrows it to the text.
static bool take_label(struct picoql_token *comment, const char *label) {
    if (comment->kind != PICOQL_TOKEN_COMMENT || *comment->start != '-') return false;
    const char *start = comment->start + 2 + strspn(comment->start + 2, " \t");
    size_t length = strlen(label);
    if (length > 0) {
        if (strncmp(start, label, length) != 0 || start[length] != ':') return false;
        start += length + 1 + strspn(start + length + 1, " \t");
    }
    comment->start = start;
    while (comment->end > start && isspace((unsigned char)comment->end[-1])) comment->end--;
    return true;
}

static bool append(struct picoql_schema *schema, const char **text, struct picoql_token more) {
    if (more.start == more.end) return true;
    size_t length = *text ? strlen(*text) + 1 : 0;
    char *joined = picoql_schema_allocate(schema, length + (more.end - more.start) + 1);
    if (!joined) return false;
    if (*text) *stpcpy(joined, *text) = ' ';
    memcpy(joined + length, more.start, more.end - more.start);
    *text = joined;
    return true;
}

static const char *copy_name(struct picoql_schema *schema, struct picoql_token name) {
    int quotes = name.kind == PICOQL_TOKEN_QUOTED && name.end - name.start >= 2;
    return picoql_schema_copy(schema, name.start + quotes, name.end - name.start - 2 * quotes);
}

static bool read_heading(struct picoql_schema *schema, const char *lead, const char *start,
                         struct picoql_relation *view) {
    int line_ends = 0;
    for (const char *next = lead; next < start;) {
        struct picoql_token token = picoql_token_at(next);
        next = token.end;
        if (*token.start == '\n' && ++line_ends > 1) view->doc = view->extends = NULL;
        if (token.kind != PICOQL_TOKEN_COMMENT) continue;
        line_ends = 0;
        if (take_label(&token, "extends")) {
            if (!append(schema, &view->extends, token)) return false;
        } else if (take_label(&token, "") && !append(schema, &view->doc, token)) {
            return false;
        }
    }
    return true;
}

static const char *take_type(struct picoql_token *comment) {
    for (enum picoql_type type = PICOQL_INTEGER; type <= PICOQL_BLOB; type++)
        if (take_label(comment, picoql_type_name(type))) return picoql_type_name(type);
    return NULL;
}

static bool read_notes(struct picoql_schema *schema, const char *start, const char *end,
                       struct picoql_relation *view) {
    size_t lines = 1;
    for (const char *c = start; c < end; c++) lines += *c == '\n';
    view->notes = picoql_schema_allocate(schema, lines * sizeof *view->notes);
    if (!view->notes) return false;

    struct picoql_token name = picoql_token_at(start);
    struct picoql_field *open_note = NULL;
    for (const char *next = start; next < end;) {
        struct picoql_token token = picoql_token_at(next);
        next = token.end;
        if (token.kind == PICOQL_TOKEN_WORD || token.kind == PICOQL_TOKEN_QUOTED) name = token;
        if (token.kind != PICOQL_TOKEN_COMMENT && token.kind != PICOQL_TOKEN_BLANK) open_note = NULL;
        const char *type = take_type(&token);
        if (type) {
            open_note = &view->notes[view->note_count++];
            *open_note = (struct picoql_field){.name = copy_name(schema, name), .type = type};
            if (!open_note->name) return false;
        }
        if (open_note && (type || take_label(&token, "")) && !append(schema, &open_note->doc, token))
            return false;
    }
    return true;
}

static bool is_word(struct picoql_token token, const char *word) {
    return (size_t)(token.end - token.start) == strlen(word) &&
           sqlite3_strnicmp(token.start, word, (int)strlen(word)) == 0;
}

bool picoql_view_parse(struct picoql_schema *schema, const char *lead, const char *start, const char *end,
                       struct picoql_relation *view, struct picoql_error *error) {
    struct picoql_token first = picoql_token_at(start), second = picoql_token_skip_blanks(first.end);
    if (!is_word(first, "CREATE") || !is_word(second, "VIEW"))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "expected CREATE VIEW at: %.60s", start);
    view->name = copy_name(schema, picoql_token_skip_blanks(second.end));
    view->sql = picoql_schema_copy(schema, start, end - start);
    return (view->name && view->sql && read_heading(schema, lead, start, view) &&
            read_notes(schema, start, end, view)) ||
           picoql_out_of_memory(error);
}

// SQLite keeps a statement with its first two words in capitals, and without its semicolon.
void picoql_view_declare(const struct picoql_relation *view, struct picoql_database *database) {
    const char *start =
        picoql_token_skip_blanks(picoql_token_skip_blanks(picoql_token_at(view->sql).end).end).start;
    const char *end = start;
    for (struct picoql_token token = picoql_token_at(start);
         token.kind != PICOQL_TOKEN_END && *token.start != ';'; token = picoql_token_at(token.end))
        if (token.kind != PICOQL_TOKEN_BLANK) end = token.end;
    picoql_database_declare(database, "view", view->name, view->name, 0,
                            sqlite3_mprintf("CREATE VIEW %.*s", (int)(end - start), start));
}
