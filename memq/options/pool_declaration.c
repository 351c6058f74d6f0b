#include "memq/options/pool_declaration.h"

#include "memq/options/option.h"

// Later ones are not passed in registers.
enum { MAX_POSITION = 6, MAX_SIZE_DIGITS = 12 };

static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

static struct pool_word trimmed(const char *start, const char *end) {
    while (start < end && is_space(*start)) start++;
    while (start < end && is_space(end[-1])) end--;
    return (struct pool_word){start, end - start};
}

static bool is_word(struct pool_word word, const char *text) {
    return option_skip(word.start, text) == word.start + word.length;
}

static const char *add_argument(struct pool_word word, unsigned position,
                                struct pool_declaration *declaration) {
    static const char *const names[POOL_ARGUMENTS] = {"size", "count", "ptr", "pool"};
    if (is_word(word, "_")) return NULL;
    for (int argument = 0; argument < POOL_ARGUMENTS; argument++) {
        if (!is_word(word, names[argument])) continue;
        if (declaration->positions[argument]) return "Only `_` may stand for more than one argument.";
        if (position > MAX_POSITION) return "Only the first six arguments can be read.";
        declaration->positions[argument] = position;
        return NULL;
    }
    return "Each argument is size, count, ptr, pool or _, as in 'arena_take(pool, size)'.";
}

static const char *add_arguments(const char *start, const char *end, struct pool_declaration *declaration) {
    if (!trimmed(start, end).length) return NULL;
    for (unsigned position = 1; start <= end; position++) {
        const char *comma = start;
        while (comma < end && *comma != ',') comma++;
        const char *wrong = add_argument(trimmed(start, comma), position, declaration);
        if (wrong) return wrong;
        start = comma + 1;
    }
    return NULL;
}

// 0 unless it is a number.
static uint64_t read_size(const char *start, const char *end) {
    uint64_t size = 0;
    if (end - start > MAX_SIZE_DIGITS) return 0;
    for (; start < end; start++) {
        if (*start < '0' || *start > '9') return 0;
        size = 10 * size + (*start - '0');
    }
    return size;
}

static const char *add_traits(const char *start, struct pool_declaration *declaration) {
    for (const char *end; *start; start = end + (*end != '\0')) {
        for (end = start; *end && !is_space(*end);) end++;
        const char *size = option_skip(start, "size="), *variable = option_skip(start, "pool=");
        if (size) {
            declaration->fixed_size = read_size(size, end);
            if (!declaration->fixed_size) return "size= takes a number of bytes, from 1 up.";
        } else if (variable && variable < end) {
            declaration->variable = trimmed(variable, end);
        } else if (is_word(trimmed(start, end), "zeroed")) {
            declaration->is_zeroed = true;
        } else if (start < end) {
            return "Only zeroed, size=BYTES and pool=VARIABLE may follow the arguments.";
        }
    }
    return NULL;
}

static const char *check_meaning(const struct pool_declaration *declaration) {
    const uint8_t *positions = declaration->positions;
    if (positions[POOL_ARGUMENT_SIZE] && declaration->fixed_size) return "It gives the size twice.";
    if (positions[POOL_ARGUMENT_POOL] && declaration->variable.length) return "It gives the pool twice.";
    if (pool_declaration_allocates(declaration)) return NULL;
    if (positions[POOL_ARGUMENT_COUNT] || declaration->is_zeroed)
        return "count and zeroed are for a function that allocates, which needs a size.";
    if (positions[POOL_ARGUMENT_PTR] || positions[POOL_ARGUMENT_POOL] || declaration->variable.length)
        return NULL;
    return "It needs size to allocate, ptr to free a block, or pool to free all of a pool's.";
}

// A name may have parentheses of its own, as `(anonymous namespace)::take` does, so the last pair counts.
const char *pool_declaration_parse(const char *text, struct pool_declaration *declaration) {
    const char *open = NULL, *close = NULL;
    for (const char *at = text; *at; at++) {
        if (*at == '(') open = at;
        if (*at == ')') close = at;
    }
    *declaration = (struct pool_declaration){.name = trimmed(text, open ? open : text)};
    if (!declaration->name.length || !close || close < open)
        return "Give a function's name and its arguments, as in 'arena_take(pool, size)'.";
    const char *wrong = add_arguments(open + 1, close, declaration);
    if (!wrong) wrong = add_traits(close + 1, declaration);
    return wrong ? wrong : check_meaning(declaration);
}

const char *pool_declaration_check(const char *text) {
    struct pool_declaration declaration;
    return pool_declaration_parse(text, &declaration);
}
