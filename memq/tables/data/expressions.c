#include "memq/tables/data/expressions.h"

#include <ctype.h>
#include <errno.h>

#include "memq/tables/data/decode.h"
#include "memq/tables/data/elements.h"
#include "memq/tables/data/globals.h"
#include "memq/tables/names/binaries.h"

#define BLANKS " \t\r\n"

struct walk {
    const char *text, *at;         // the expression, and what is left of it
    const char *step;              // where the latest step began
    struct memory_reader *reader;  // NULL where pointers cannot be followed
    struct located *found;
    unsigned dimension;
    struct picoql_error *error;
};

// Fails with a remark on what the steps before the latest led to.
static bool refuse(struct walk *walk, const char *remark) {
    return picoql_fail(walk->error, PICOQL_ERROR_FAILED, "`%.*s` %s", (int)(walk->step - walk->text),
                       walk->text, remark);
}

static bool fail_on_syntax(struct walk *walk) {
    return picoql_fail(
        walk->error, PICOQL_ERROR_FAILED,
        "cannot read `%s` in `%s`; a variable can be followed by .member, ->member and [NUMBER]", walk->step,
        walk->text);
}

static bool take(struct walk *walk, const char *token) {
    walk->at += strspn(walk->at, BLANKS);
    if (strncmp(walk->at, token, strlen(token)) != 0) return false;
    walk->at += strlen(token);
    walk->at += strspn(walk->at, BLANKS);
    return true;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
           text[length] & 0x80)
        length++;
    return length;
}

// With a NULL name, the value that is the whole of the part.
static const struct data_value *value_called(const struct walk *walk, const char *name) {
    const struct data_value *values;
    size_t count = walk->dimension ? 0 : data_values(walk->found->part, &values);
    for (size_t i = 0; i < count; i++)
        if (name && values[i].name ? !strcmp(name, values[i].name) : name == values[i].name)
            return &values[i];
    return NULL;
}

static struct picoql_value read_now(const struct walk *walk, const struct data_value *value) {
    struct datum datum = {.reader = walk->reader, .address = walk->found->address};
    return walk->found->is_wild ? picoql_null() : decode_value(value, &datum);
}

static bool follow(struct walk *walk, const struct data_value *pointer, uint64_t index) {
    if (!pointer || pointer->kind != VALUE_POINTER) return refuse(walk, "is no pointer, array or vector");
    if (!walk->reader) return refuse(walk, "is a pointer, which leads out of the instance");
    struct data_part target = data_target(walk->found->part.binary, pointer);
    if (!target.size) return refuse(walk, "points to void, or to a type that the debug info only declares");
    struct picoql_value address = read_now(walk, pointer);
    *walk->found = (struct located){
        .address = address.integer + index * target.size, .is_wild = !address.integer, .part = target};
    return true;
}

static bool select_element(struct walk *walk, uint64_t index) {
    uint64_t count;
    // An array of one element is C's old form of a flexible array.
    if (data_select_element(&walk->found->part, &walk->dimension, index, &count, &walk->found->address))
        return count <= 1 || index < count || refuse(walk, "has fewer elements than that");
    const struct data_value *data = value_called(walk, "data"), *size = value_called(walk, "size");
    if (!data || !size) return follow(walk, value_called(walk, NULL), index);
    if (walk->reader && index >= (uint64_t)read_now(walk, size).integer) walk->found->is_wild = true;
    return follow(walk, data, index);
}

static bool select_member(struct walk *walk) {
    size_t length = name_length(walk->at);
    if (!length) return fail_on_syntax(walk);
    if (!walk->dimension && data_select_member(&walk->found->part, walk->at, length, &walk->found->address)) {
        walk->at += length;
        return true;
    }
    // What is no member may be a value, such as a vector's size.
    walk->found->value = walk->reader ? value_called(walk, walk->at) : NULL;
    const struct data_value *whole = value_called(walk, NULL);
    if (walk->found->value)
        walk->at += strlen(walk->at);
    else if (whole && whole->kind == VALUE_POINTER)
        refuse(walk, "is a pointer; use ->");
    else
        picoql_fail(walk->error, PICOQL_ERROR_FAILED, "`%.*s` has no member `%.*s`",
                    (int)(walk->step - walk->text), walk->text, (int)length, walk->at);
    return walk->found->value;
}

static bool take_step(struct walk *walk) {
    if (!walk->found->part.type.addr) return refuse(walk, "has no type in the debug info; build with -g");
    if (take(walk, ".")) return select_member(walk);
    if (take(walk, "->")) return select_element(walk, 0) && select_member(walk);
    if (!take(walk, "[") || !isdigit((unsigned char)*walk->at)) return fail_on_syntax(walk);
    char *end;
    errno = 0;
    uint64_t index = strtoull(walk->at, &end, walk->at[0] && tolower(walk->at[1]) == 'x' ? 16 : 10);
    walk->at = end;
    return !errno && take(walk, "]") ? select_element(walk, index) : fail_on_syntax(walk);
}

static bool take_steps(struct walk *walk) {
    for (walk->step = walk->at; take(walk, "") && *walk->at; walk->step = walk->at)
        if (!take_step(walk)) return false;
    // A row of an array has no type of its own.
    if (walk->dimension) walk->found->part.type = (Dwarf_Die){0};
    return true;
}

// A file's name, and a template's arguments, may hold any of the signs that start a step.
static size_t root_length(const char *text, const char *ends) {
    const char *last = text;
    for (const char *scope = text; (scope = strstr(scope, "::")); scope += 2) last = scope;
    return last - text + strcspn(last, ends);
}

bool expression_locate(const char *expression, struct memory_reader *reader, struct located *found,
                       struct picoql_error *error) {
    expression += strspn(expression, BLANKS);
    size_t length = root_length(expression, ".-[" BLANKS);
    struct walk walk = {.text = expression,
                        .at = expression + length,
                        .step = expression,
                        .reader = reader,
                        .found = found,
                        .error = error};
    if (!length)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "`%s` does not start with a variable's name",
                           expression);
    char *name = strndup(expression, length);
    if (!name) return picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY);
    *found = (struct located){0};
    binaries_lock();
    bool is_found = global_find(name, &found->address, &found->part, error) && take_steps(&walk);
    binaries_unlock();
    free(name);
    return is_found;
}

bool expression_locate_field(const char *text, const struct data_type **type, struct located *found,
                             struct picoql_error *error) {
    text += strspn(text, BLANKS);
    const char *place = strstr(text, " at "), *line = place ? strrchr(place, ':') : NULL;
    size_t length = line ? line - text + strcspn(line, ".") : root_length(text, ".");
    if (!text[length])
        return picoql_fail(error, PICOQL_ERROR_FAILED, "`%s` names no field; say TYPE.FIELD", text);
    char *name = strndup(text, length);
    if (!name) return picoql_fail(error, PICOQL_ERROR_FAILED, OUT_OF_MEMORY);
    *type = elements_find_type(name, error);
    free(name);
    if (!*type) return false;
    *found = (struct located){.part = data_whole(*type)};
    binaries_lock();
    bool is_found =
        take_steps(&(struct walk){.text = text, .at = text + length, .found = found, .error = error});
    binaries_unlock();
    return is_found;
}
