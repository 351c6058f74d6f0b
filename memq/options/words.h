// MEMQ_OPTIONS holds options as words, with quotes and backslashes as in a shell.
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline bool words_is_space(char character) {
    return character == ' ' || character == '\t' || character == '\n' || character == '\r';
}

// Cuts the next word out of `*text`, in place. NULL at the end.
static inline char *words_next(char **text) {
    char *from = *text, quote = 0;
    while (words_is_space(*from)) from++;
    if (!*from) return NULL;
    char *word = from, *to = from;
    for (; *from && (quote || !words_is_space(*from)); from++) {
        if (quote ? *from == quote : *from == '\'' || *from == '"')
            quote = quote ? 0 : *from;
        else
            *to++ = *from == '\\' && from[1] && quote != '\'' ? *++from : *from;
    }
    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

// Writes `word` and a space, which take at most twice its length and two bytes. Returns their end.
static inline char *words_put(char *to, const char *word) {
    for (; *word; *to++ = *word++)
        if (words_is_space(*word) || *word == '\'' || *word == '"' || *word == '\\') *to++ = '\\';
    *to++ = ' ';
    *to = '\0';
    return to;
}
