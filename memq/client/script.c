#include "memq/client/script.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "picoql/token.h"

#define BLANKS " \t\r\n"

bool execute_each(struct picoql_session *session, const char *sql, struct picoql_error *error) {
    bool ok = true;
    for (char *statement; ok && (statement = next_statement(&sql, NULL)); free(statement))
        ok = picoql_session_stream(session, &(struct picoql_query){.sql = statement},
                                   &(struct picoql_sink){0}, error);
    return ok;
}

const struct sql_file *sql_file_find(const struct sql_file *files, const char *name) {
    for (; files->name; files++)
        if (strcmp(files->name, name) == 0) return files;
    return NULL;
}

char *next_statement(const char **rest, const char **start) {
    const char *found;
    size_t length;
    if (!picoql_next_statement(rest, &found, &length)) return NULL;
    if (start) *start = found;
    return allocated(strndup(found, length));
}

static char *copy_trimmed(const char *text, size_t length) {
    for (; length && strchr(BLANKS, *text); length--) text++;
    while (length && strchr(BLANKS, text[length - 1])) length--;
    return allocated(strndup(text, length));
}

// The header's next line, without its dashes; NULL where the SQL starts. The caller frees it.
static char *next_header_line(const char **cursor) {
    const char *line = *cursor + strspn(*cursor, BLANKS);
    if (strncmp(line, "--", 2) != 0) return NULL;
    *cursor = strchrnul(line, '\n');
    return copy_trimmed(line + 2, *cursor - line - 2);
}

char *script_setting(const struct script *script, const char *name) {
    const char *cursor = script->source.text;
    size_t length = strlen(name);
    char *value = NULL;
    for (char *line; !value && (line = next_header_line(&cursor)); free(line))
        if (strncmp(line, name, length) == 0 && line[length] == ':')
            value = copy_trimmed(line + length + 1, strlen(line + length + 1));
    return value;
}

static size_t name_length(const char *text) {
    struct picoql_token token = picoql_token_at(text);
    return token.kind == PICOQL_TOKEN_WORD ? (size_t)(token.end - text) : 0;
}

static bool is_number(struct picoql_value value) {
    return value.type == PICOQL_INTEGER || value.type == PICOQL_REAL;
}

static struct picoql_value number_or_text(const char *text) {
    const char *digits = text + (*text == '-');
    if (!isdigit((unsigned char)digits[*digits == '.'])) return picoql_text(text);
    char *end;
    errno = 0;
    // As in SQL, hexadecimal gives all 64 bits.
    int64_t integer =
        strncasecmp(text, "0x", 2) == 0 ? (int64_t)strtoull(text, &end, 16) : strtoll(text, &end, 10);
    if (!*end && !errno) return picoql_integer(integer);
    double real = strtod(text, &end);
    return *end ? picoql_text(text) : picoql_real(real);
}

static int find_param(const struct script *script, const char *name, size_t length) {
    for (size_t i = 0; i < script->param_count; i++)
        if (strncmp(script->params[i].name, name, length) == 0 && !script->params[i].name[length])
            return (int)i;
    return -1;
}

// The position of a parameter, which is added if it is new; -1 when there is no room.
static int add_param(struct script *script, const char *name, size_t length, struct picoql_error *error) {
    int known = find_param(script, name, length);
    if (known >= 0) return known;
    if (script->param_count == SCRIPT_MAX_PARAMS) {
        picoql_fail(error, PICOQL_ERROR_LIMIT, "%s has more than %d parameters", script->source.name,
                    SCRIPT_MAX_PARAMS);
        return -1;
    }
    script->params[script->param_count].name = allocated(strndup(name, length));
    return (int)script->param_count++;
}

// Other lines that start with the word "param" are prose.
static bool read_declaration(struct script *script, const char *line, struct picoql_error *error) {
    if (strncmp(line, "param", 5) != 0 || !isblank((unsigned char)line[5])) return true;
    const char *name = line + 5 + strspn(line + 5, BLANKS);
    size_t length = name_length(name);
    const char *equals = name + length + strspn(name + length, BLANKS);
    if (!length || *equals != '=') return true;

    int position = add_param(script, name, length, error);
    if (position < 0) return false;
    const char *doc = strstr(equals, ": ");
    char *value = copy_trimmed(equals + 1, doc ? (size_t)(doc - equals - 1) : strlen(equals + 1));
    free(script->defaults[position]);
    script->defaults[position] = value;
    free(script->docs[position]);
    script->docs[position] = doc ? copy_trimmed(doc + 1, strlen(doc + 1)) : NULL;
    script->params[position].value = *value ? number_or_text(value) : picoql_null();
    return true;
}

// SQLite would take a forgotten parameter for NULL, and the script would quietly find nothing.
static bool find_used_params(struct script *script, struct picoql_error *error) {
    bool follows_word = false;  // A dollar sign is then part of that.
    for (struct picoql_token token = picoql_token_at(script->source.text); token.kind != PICOQL_TOKEN_END;
         token = picoql_token_at(token.end)) {
        size_t length = strchr(follows_word ? ":@" : ":@$", *token.start) ? name_length(token.end) : 0;
        if (length && add_param(script, token.end, length, error) < 0) return false;
        follows_word = token.kind == PICOQL_TOKEN_WORD;
    }
    return true;
}

static bool has_statement(const struct script *script, struct picoql_error *error) {
    const char *rest = script->source.text, *start;
    size_t length;
    return picoql_next_statement(&rest, &start, &length) ||
           picoql_fail(error, PICOQL_ERROR_FAILED, "%s holds no SQL statement", script->source.name);
}

bool script_parse(struct script *script, const char *name, const char *text, struct picoql_error *error) {
    *script = (struct script){
        .source = {allocated(strdup(name)), allocated(strdup(skip_byte_order_mark(text))), 0}};
    const char *cursor = script->source.text;
    bool ok = true;
    for (char *line; ok && (line = next_header_line(&cursor)); free(line)) {
        if (!script->purpose) script->purpose = allocated(strdup(line));
        ok = read_declaration(script, line, error);
    }
    if (!script->purpose) script->purpose = allocated(strdup(""));
    if (ok && has_statement(script, error) && find_used_params(script, error)) return true;
    script_deinit(script);
    return false;
}

bool script_load(struct script *script, const struct sql_file *canned, const char *name,
                 struct picoql_error *error) {
    const struct sql_file *file = sql_file_find(canned, name);
    if (file) return script_parse(script, name, file->text, error);
    if (canned == sql_scripts_files && access(name, F_OK) != 0)
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "no script or file is named %s; see `memq script --list`", name);
    char *text = read_text(name, error);
    bool parsed = text && script_parse(script, name, text, error);
    free(text);
    return parsed;
}

void script_deinit(struct script *script) {
    for (size_t i = 0; i < script->param_count; i++) {
        free((char *)script->params[i].name);
        free(script->defaults[i]);
        free(script->docs[i]);
    }
    free(script->purpose);
    free((char *)script->source.name);
    free((char *)script->source.text);
}

static void describe_params(const struct script *script, char *text, size_t size) {
    size_t used = (size_t)snprintf(text, size, "%s", script->param_count ? "" : " none");
    for (size_t i = 0; i < script->param_count && used < size; i++)
        used += snprintf(text + used, size - used, " %s=%s", script->params[i].name,
                         script->defaults[i] ? script->defaults[i] : "");
}

static bool is_among(const char *word, size_t length, const char *list) {
    for (const char *each = list; *(each += strspn(each, ", ")); each += strcspn(each, ", "))
        if (strcspn(each, ", ") == length && strncmp(each, word, length) == 0) return true;
    return false;
}

// Each of a value's parts, between commas, must be one of the choices that the header gives, if any.
static bool check_choices(const struct script *script, const char *name, const char *value,
                          struct picoql_error *error) {
    char *setting = new_text("choices %s", name), *choices = script_setting(script, setting);
    bool ok = true;
    for (const char *part = value; ok && choices; part += strcspn(part, ",") + 1) {
        size_t length = strcspn(part, ",");
        ok = is_among(part, length, choices) ||
             picoql_fail(error, PICOQL_ERROR_FAILED, "%s takes %s; not '%.*s'", name, choices, (int)length,
                         part);
        if (!part[length]) break;
    }
    free(choices);
    free(setting);
    return ok;
}

static bool bind_one(struct script *script, const char *assignment, struct picoql_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return picoql_fail(error, PICOQL_ERROR_FAILED, "expected NAME=VALUE, not '%s'", assignment);
    int position = find_param(script, assignment, equals - assignment);
    if (position < 0) {
        char known[512];
        describe_params(script, known, sizeof known);
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s has no parameter '%.*s'; it takes%s",
                           script->source.name, (int)(equals - assignment), assignment, known);
    }
    struct picoql_param *param = &script->params[position];
    if (!script->defaults[position]) script->defaults[position] = allocated(strdup(""));
    const char *written = script->defaults[position];
    bool wants_number = is_number(number_or_text(written));
    param->value = *written && !wants_number ? picoql_text(equals + 1) : number_or_text(equals + 1);
    if (wants_number && !is_number(param->value))
        return picoql_fail(error, PICOQL_ERROR_FAILED, "%s must be a number, not '%s'", param->name,
                           equals + 1);
    return check_choices(script, param->name, equals + 1, error);
}

size_t script_default_limit(const struct script *script) {
    int position = find_param(script, "limit", strlen("limit"));
    if (position < 0 || script->params[position].value.type != PICOQL_INTEGER) return 0;
    int64_t limit = script->params[position].value.integer;
    return limit == strtoll(script->defaults[position], NULL, 10) ? (size_t)limit : 0;
}

bool script_bind(struct script *script, char *const *assignments, struct picoql_error *error) {
    for (; *assignments; assignments++)
        if (!bind_one(script, *assignments, error)) return false;
    for (size_t i = 0; i < script->param_count; i++)
        if (!script->defaults[i])
            return picoql_fail(error, PICOQL_ERROR_FAILED, "%s needs %s=VALUE", script->source.name,
                               script->params[i].name);
    return true;
}

bool script_print_list(FILE *out, struct picoql_error *error) {
    for (const struct sql_file *file = sql_scripts_files; file->name; file++) {
        struct script script;
        if (!script_parse(&script, file->name, file->text, error)) return false;
        char params[512];
        describe_params(&script, params, sizeof params);
        fprintf(out, "%-17s%s\n", file->name, script.purpose);
        if (script.param_count) fprintf(out, "%18s%s\n", "", params);
        script_deinit(&script);
    }
    return true;
}
