#include "memq/cli/check/rules.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/check/syntax.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"

void outcome_set(struct outcome *outcome, enum verdict verdict, const char *kind, int line, char *message) {
    free(outcome->message);
    free(outcome->rows);
    *outcome = (struct outcome){.verdict = verdict, .kind = kind, .message = message, .line = line};
}

int rule_line_at(const struct rule *rule, const char *at) {
    int line = rule->line;
    for (const char *each = rule->text; each < at; each++) line += *each == '\n';
    return line;
}

// The first fault is kept, since later ones tend to follow from it.
static void set_fault(struct rule *rule, const char *kind, int line, char *message) {
    if (rule->fault.message)
        free(message);
    else
        outcome_set(&rule->fault, VERDICT_ERROR, kind, line, message);
}

static struct rule *add_rule(struct rules *rules, struct rule rule) {
    rules->items = allocated(reallocarray(rules->items, rules->count + 1, sizeof *rules->items));
    rules->items[rules->count] = rule;
    return &rules->items[rules->count++];
}

static void check_name(const struct rules *rules, struct rule *rule) {
    if (!*rule->name) set_fault(rule, "bad_rule", rule->line, new_text("a rule needs a name"));
    for (const struct rule *other = rules->items; other < rule; other++)
        if (other->name && strcmp(other->name, rule->name) == 0)
            set_fault(rule, "bad_rule", rule->line,
                      new_text("%s:%d has this name too", other->file, other->line));
}

// What the comments before the first rule declare holds for every rule.
static void read_parameters(struct rule *rule, const char *declarations) {
    const char *rest = rule->text, *start;
    size_t length;
    if (!picoql_next_statement(&rest, &start, &length)) return;
    char *text = new_text("%s%s", declarations, rule->text);
    struct script script;
    struct picoql_error error;
    if (script_parse(&script, "it", text, &error))
        rule->script = memcpy(new_array(1, sizeof script), &script, sizeof script);
    else
        set_fault(rule, "bad_rule", rule->line, new_text("%s", error.message));
    free(text);
}

static void check_rule(const struct rules *rules, struct rule *rule, const char *declarations) {
    struct syntax_fault fault = rule->name ? syntax_check_rule(rule->text) : syntax_check_setup(rule->text);
    if (rule->name) check_name(rules, rule);
    if (fault.message)
        set_fault(rule, "bad_rule", rule_line_at(rule, fault.at), new_text("%s", fault.message));
    read_parameters(rule, declarations);
}

static void add_text(struct rules *rules, const char *file, const char *text) {
    char *name;
    const char *end = syntax_next_header(text, &name);
    struct rule *rule =
        add_rule(rules, (struct rule){.file = file, .line = 1, .text = allocated(strndup(text, end - text))});
    char *declarations = syntax_comments(rule->text);
    check_rule(rules, rule, declarations);
    if (!name) set_fault(rule, "no_rules", 1, new_text("there is no line `-- rule: NAME` in this file"));
    while (name) {
        struct rule next = {.file = file, .name = name, .line = rule_line_at(rule, strchr(rule->text, '\0'))};
        text = end;
        end = syntax_next_header(strchrnul(text, '\n'), &name);
        next.text = allocated(strndup(text, end - text));
        rule = add_rule(rules, next);
        check_rule(rules, rule, declarations);
    }
    free(declarations);
}

const struct sql_file *rules_find_ready(const char *name) {
    return *name == '_' ? NULL : sql_file_find(sql_rules_files, name);
}

static void add_file(struct rules *rules, const char *name) {
    const struct sql_file *ready = rules_find_ready(name);
    struct picoql_error error;
    char *text = ready ? allocated(strdup(ready->text)) : read_text(name, &error);
    if (text)
        add_text(rules, name, skip_byte_order_mark(text));
    else
        set_fault(add_rule(rules, (struct rule){.file = name}), NULL, 0,
                  access(name, F_OK) == 0 ? new_text("%s", error.message)
                                          : new_text("no such file or ready rule; see `memq check --list`"));
    free(text);
}

// The length of NAME in NAME=VALUE; 0 for any other word, such as the path ./a=b.
static size_t assigned_length(const char *word) {
    size_t length = strcspn(word, "=/.");
    return word[length] == '=' ? length : 0;
}

static int assigned_position(const struct script *script, const char *word) {
    size_t length = assigned_length(word);
    for (size_t i = 0; script && length && i < script->param_count; i++)
        if (strncmp(script->params[i].name, word, length) == 0 && !script->params[i].name[length])
            return (int)i;
    return -1;
}

// In SQL any number is less than any text, so that a budget of "10MB" or of "" would never be exceeded.
static bool refuse_malformed_numbers(const struct script *script, struct picoql_error *error) {
    for (size_t i = 0; i < script->param_count; i++) {
        struct picoql_value value = script->params[i].value;
        if (value.type != PICOQL_TEXT || *script->defaults[i]) continue;
        if (!*value.bytes || isdigit((unsigned char)value.bytes[strspn(value.bytes, "+-. ")]))
            return picoql_fail(error, PICOQL_ERROR_FAILED,
                               "%s must be a number, not '%s'; for text, declare a default",
                               script->params[i].name, value.bytes);
    }
    return true;
}

static void bind(struct rule *rule, char *const *words, size_t word_count) {
    char **own = new_array(word_count + 1, sizeof *own);
    for (size_t count = 0; *words; words++)
        if (assigned_position(rule->script, *words) >= 0) own[count++] = *words;
    struct picoql_error error;
    if (!script_bind(rule->script, own, &error) || !refuse_malformed_numbers(rule->script, &error))
        set_fault(rule, NULL, rule->line, new_text("%s", error.message));
    free(own);
}

// A file that could not be read may be the one that takes it.
static bool is_taken(const struct rules *rules, const char *assignment) {
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++)
        if (assigned_position(rule->script, assignment) >= 0 || !rule->text) return true;
    return false;
}

bool rules_load(struct rules *rules, char *const *words, struct picoql_error *error) {
    *rules = (struct rules){0};
    size_t count = 0;
    for (; words[count]; count++)
        if (!assigned_length(words[count])) add_file(rules, words[count]);
    if (!rules->count)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "name a file of rules, or a ready rule");
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].script) bind(&rules->items[i], words, count);
    for (; *words; words++)
        if (assigned_length(*words) && !is_taken(rules, *words))
            return picoql_fail(error, PICOQL_ERROR_FAILED, "no rule has a parameter '%.*s'",
                               (int)assigned_length(*words), *words);
    return true;
}

void rules_deinit(struct rules *rules) {
    for (size_t i = 0; i < rules->count; i++) {
        struct rule *rule = &rules->items[i];
        if (rule->script) script_deinit(rule->script);
        free(rule->script);
        free(rule->name);
        free(rule->text);
        free(rule->fault.message);
        free(rule->outcome.message);
        free(rule->outcome.rows);
    }
    free(rules->items);
}
