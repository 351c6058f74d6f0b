// The little of <string.h> and <stdlib.h> that this folder needs.
#pragma once

#include "memq/options/option.h"
#include "memq/process/host.h"

static inline size_t text_length_before(const char *text, char stop) {
    size_t length = 0;
    while (text[length] && text[length] != stop) length++;
    return length;
}

static inline size_t text_length(const char *text) { return text_length_before(text, '\0'); }

// Replaces `*text`, which is from host_format, by itself with `length` more bytes.
static inline void text_append(char **text, const char *more, size_t length) {
    size_t old_length = text_length(*text);
    char *longer = __builtin_memcpy(host_allocate(old_length + length + 1), *text, old_length);
    __builtin_memcpy(longer + old_length, more, length);
    host_free(*text);
    *text = longer;
}

static inline char *text_empty(void) { return host_allocate(1); }

// The value of one of the program's environment variables, or NULL.
static inline const char *text_of_variable(const char *name) {
    for (char *const *variable = host_environment(); *variable; variable++) {
        const char *rest = option_skip(*variable, name);
        if (rest && *rest == '=') return rest + 1;
    }
    return NULL;
}
