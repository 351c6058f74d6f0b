#include "memq/cli/shell/dot_line.h"

#include <stdlib.h>
#include <string.h>

#include "memq/client/memory.h"

#define BLANKS " \t\r\n"

static const struct dot_command *find_command(const struct dot_command *commands, const char *name,
                                              struct picoql_error *error) {
    const struct dot_command *found = NULL, *second_match = NULL;
    for (const struct dot_command *each = commands; each->name; each++) {
        if (strcmp(each->name, name) == 0) return each;
        if (*name && strncmp(each->name, name, strlen(name)) == 0) *(found ? &second_match : &found) = each;
    }
    if (second_match)
        picoql_fail(error, PICOQL_ERROR_FAILED, ".%s could be .%s or .%s", name, found->name,
                    second_match->name);
    if (!found) picoql_fail(error, PICOQL_ERROR_FAILED, "unknown command .%s; see .help", name);
    return second_match ? NULL : found;
}

// Unquotes the word at `*cursor` in place, and moves on to the next. NULL when a quote stays open.
static char *take_word(char **cursor, struct picoql_error *error) {
    char *word = *cursor, *from = word, *to = word;
    char quote = '\0';
    for (; *from && (quote || !strchr(BLANKS, *from)); from++) {
        if (*from == quote)
            quote = '\0';
        else if (!quote && (*from == '\'' || *from == '"'))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = from + strspn(from, BLANKS);
    *to = '\0';
    if (!quote) return word;
    picoql_fail(error, PICOQL_ERROR_FAILED, "a %c is not closed", quote);
    return NULL;
}

static bool split(struct dot_line *line, const struct dot_command *commands, struct picoql_error *error) {
    char *cursor = line->storage;
    const char *name = take_word(&cursor, error);
    const struct dot_command *command = line->command = name ? find_command(commands, name, error) : NULL;
    if (!command) return false;
    size_t count = 0;
    for (; *cursor; count++) {
        if (command->ends_with_sql && count + 1 == command->max_words) {
            line->words[count] = cursor;
            cursor = strchr(cursor, '\0');
        } else if (!(line->words[count] = take_word(&cursor, error))) {
            return false;
        }
    }
    if (count >= command->min_words && count <= command->max_words) return true;
    return picoql_fail(error, PICOQL_ERROR_FAILED, "usage: .%s %s", command->name, command->usage);
}

bool dot_line_parse(struct dot_line *line, const struct dot_command *commands, const char *text,
                    struct picoql_error *error) {
    size_t length = strlen(text);
    while (length && strchr(BLANKS ";", text[length - 1])) length--;
    // Each word takes a character and the blank before it.
    *line = (struct dot_line){.words = new_array(length / 2 + 1, sizeof *line->words),
                              .storage = allocated(strndup(text, length))};
    if (split(line, commands, error)) return true;
    dot_line_deinit(line);
    return false;
}

void dot_line_deinit(struct dot_line *line) {
    free(line->words);
    free(line->storage);
}
