#include "memq/process/file_names.h"

#include "memq/process/text.h"

static void add_literally(char **pattern, const char *text) {
    for (; *text; text++) text_append(pattern, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

// Returns the closing brace, or NULL if the variable is not set and may be missing.
static const char *add_variable(char **resolved, const char *option, const char *name, bool may_be_missing) {
    size_t length = text_length_before(name, '}');
    if (!name[length]) host_refuse("%s: %%q{ has no closing brace", option);
    char *variable = __builtin_memcpy(host_allocate(length + 1), name, length);
    const char *value = text_of_variable(variable);
    if (!value && !may_be_missing)
        host_refuse("%s: the environment variable %s is not set", option, variable);
    if (value) add_literally(resolved, value);
    host_free(variable);
    return value ? name + length : NULL;
}

char *file_name_resolve(const char *option, const char *pattern, const char *fallback) {
    char *resolved = text_empty();
    for (const char *next = pattern; *next; next++) {
        if (*next != '%') {
            text_append(&resolved, next, 1);
        } else if (next[1] == 'p' || next[1] == '%') {
            text_append(&resolved, next++, 2);
        } else if (next[1] != 'q' || next[2] != '{') {
            host_refuse("%s: expected p, q{VAR} or %% after the %% in %s", option, pattern);
        } else if (!(next = add_variable(&resolved, option, next + 3, fallback))) {
            host_free(resolved);
            return host_format("%s", fallback);
        }
    }
    return resolved;
}

char *file_name_anchor(const char *option, const char *pattern) {
    char *anchored = text_empty();
    // A name that starts with a variable is absolute if the variable is.
    char *resolved = file_name_resolve(option, pattern, NULL);
    if (*resolved != '/') {
        const char *directory = host_start_directory();
        if (!directory)
            host_refuse("%s: the current directory no longer exists; give an absolute path", option);
        add_literally(&anchored, directory);
        if (directory[1]) add_literally(&anchored, "/");
    }
    host_free(resolved);
    text_append(&anchored, pattern, text_length(pattern));
    return anchored;
}

char *file_name_for_process(const char *pattern, int pid) {
    char *path = text_empty(), *number = host_format("%d", pid);
    for (; *pattern; pattern++) {
        if (*pattern == '%' && *++pattern == 'p')
            text_append(&path, number, text_length(number));
        else
            text_append(&path, pattern, 1);
    }
    host_free(number);
    return path;
}
