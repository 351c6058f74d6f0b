// A string function reports the undefined bytes that decide its result, and no others.
// cc: -O1 -fno-builtin
// memq: --collect=errors
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#define NOIPA __attribute__((noipa))

static volatile long sink;
static char copy[64];

// `text` has four defined letters, and no terminator.
#define BOTH(name, clean, faulty) \
    NOIPA static void clean_##name(char *text) { sink = (long)(clean) != 5; } \
    NOIPA static void name##_too_far(char *text) { sink = (long)(faulty) != 5; }
BOTH(length, strnlen(text, 4), strlen(text))
BOTH(search, strchr(text, 'd'), strchr(text, 'e'))
BOTH(bytes, memchr(text, 'e', 4), memchr(text, 'e', 5))
BOTH(backwards, memrchr(text - 8, 'a', 12), memrchr(text, 'a', 5))
BOTH(compare, strcmp(text, "abcx-"), strcmp(text, "abcd-"))
BOTH(memory, memcmp(text, "abx-----", 8), memcmp(text, "abcd----", 8))
BOTH(cases, strcasecmp(text, "ABX--"), strcasecmp(text, "ABCD-"))
BOTH(span, strspn(text, "abc"), strcspn(text, "xyz"))
BOTH(part, strstr(text, "bcd"), strstr(text, "cde"))
BOTH(copy, strncpy(copy, text, 4), strcpy(copy, text))  // NOLINT(*.strcpy)
BOTH(wide, wcsnlen((wchar_t *)text, 1), wcsnlen((wchar_t *)text, 2))

int main(void) {
    char *block = malloc(48), *text = block + 8;
    memcpy(text, "abcd", 4);  // NOLINT(*not-null-terminated-result)
    block[47] = 0;
#define RUN(name) clean_##name(text), name##_too_far(text)
    RUN(length), RUN(search), RUN(bytes), RUN(backwards), RUN(compare), RUN(memory), RUN(cases), RUN(span);
    RUN(part), RUN(copy), RUN(wide);
    free(block);
    return 0;
}

// query: SELECT count(*), sum(count), count(DISTINCT function), sum(function LIKE '%_too_far') FROM errors
// expect: 11|11|11|11
// query: SELECT DISTINCT kind, origin_kind, origin_function FROM errors
// expect: undefined_branch|heap|main
