#include "memq/common/abridge.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// A shortened list is no longer than one that stays whole, so abridging twice changes nothing.
enum { LONGEST_LIST = 32, HASH_LENGTH = sizeof "...#123456" - 1, LONGEST_HEAD = LONGEST_LIST - HASH_LENGTH };
enum { MAX_NESTING = 200 };  // which bounds how often a byte is read

static bool is_part_of_name(unsigned char byte) { return isalnum(byte) || byte == '_' || !isascii(byte); }

static bool has_prefix(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

// Of the word at `at`, or else of its one character. The brackets in `operator<<` and `->` belong to them.
static size_t token_length(const char *at) {
    static const char *const symbols[] = {
        "<<=", "<=>", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"};
    if (has_prefix(at, "->")) return 2;
    size_t length = 0;
    while (is_part_of_name(at[length])) length++;
    if (length != strlen("operator") || !has_prefix(at, "operator")) return length ? length : 1;
    size_t symbol = strspn(at + length, "+*/%^&|~!=,");
    for (size_t i = 0; !symbol && i < sizeof symbols / sizeof *symbols; i++)
        if (has_prefix(at + length, symbols[i])) symbol = strlen(symbols[i]);
    length += symbol ? symbol : strspn(at + length, "-=");
    return length + has_prefix(at + length, " <");
}

// The bracket that closes the one at `at` on the same line; or NULL.
static char *end_of_list(char *at) {
    char opener = *at, closer = opener == '<' ? '>' : ')';
    for (int depth = 0; *at && *at != '\n' && depth < MAX_NESTING; at += token_length(at)) {
        depth += *at == opener;
        if (*at == closer && --depth == 0) return at;
    }
    return NULL;
}

// FNV-1a, folded to 24 bits.
static uint32_t hash_of(const char *start, const char *end) {
    uint32_t hash = 2166136261;
    for (; start < end; start++) hash = (hash ^ (unsigned char)*start) * 16777619;
    return (hash ^ hash >> 24) & 0xffffff;
}

// Writes the items without their scopes and their own lists, as many as fit. `out` is not past `start`.
static char *write_head(char *out, const char *start, const char *end) {
    char *first = out, *word = out, *last_fit = out;
    for (int depth = 0; start < end; start++) {
        depth += *start == '<' || *start == '(';
        if (!depth && has_prefix(start, "::")) {
            out = word;
            start++;
        } else if (!depth) {
            if (*start == ',' && out - first <= LONGEST_HEAD) last_fit = out;
            *out++ = *start;
            if (strchr(" ,&*[", *start)) word = out;
        } else if (has_prefix(start, "->")) {
            start++;
        } else {
            depth -= *start == '>' || *start == ')';
        }
    }
    while (out > first && out[-1] == ' ') out--;
    return out - first <= LONGEST_HEAD ? out : last_fit;
}

static bool is_scope(const char *after) {
    return *after == '#' || has_prefix(after, "::") || has_prefix(after, " const::");
}

char *abridge(char *text) {
    char *out = text;
    // The `<` of a comparison and of Rust's `<T as Trait>` follows no name, and opens no list.
    bool follows_name = false;
    for (char *at = text; *at;) {
        size_t length = token_length(at);
        bool opens = follows_name && (*at == '<' || *at == '(');
        char *end = opens ? end_of_list(at) : NULL;
        if (opens && !end) length = strcspn(at, "\n");
        follows_name = is_part_of_name(*at) || strchr(":>]}", *at);
        bool is_long = end && end - at - 1 > LONGEST_LIST && (*at == '<' || is_scope(end + 1));
        out = (char *)memmove(out, at, length) + length;
        at += length;
        if (!is_long) continue;
        char hash[HASH_LENGTH + 1];
        (void)snprintf(hash, sizeof hash, "...#%06x", hash_of(at, end));
        out = mempcpy(write_head(out, at, end), hash, HASH_LENGTH);
        at = end;
    }
    *out = '\0';
    return text;
}
