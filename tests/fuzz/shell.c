// libFuzzer's target for what the shell parses: a dot command on the first line, and a script after it.
// The command's words are bound as the script's parameters. Nothing is run.
#include <assert.h>
#include <stdlib.h>

#include "memq/cli/shell/shell.h"

static void check_words(const struct dot_line *line, size_t line_length) {
    size_t count = 0, length = 0;
    for (; line->words[count]; count++) length += strlen(line->words[count]);
    assert(count >= line->command->min_words && count <= line->command->max_words);
    assert(length + count <= line_length);
}

static void parse_script(const char *text, char *const *assignments) {
    struct script script;
    struct picoql_error error;
    if (!script_parse(&script, "fuzz", text, &error)) return;
    free(script_setting(&script, "empty"));
    if (script_bind(&script, assignments, &error))
        for (size_t i = 0; i < script.param_count; i++) assert(script.defaults[i]);
    const char *rest = script.source.text;
    for (char *statement; (statement = next_statement(&rest, NULL)); free(statement)) assert(*statement);
    script_deinit(&script);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size), *rest = text;
    if (!text) return 0;
    const char *first_line = strsep(&rest, "\n");
    struct dot_line line;
    struct picoql_error error;
    bool parsed = dot_line_parse(&line, shell_commands, first_line, &error);
    if (parsed) check_words(&line, strlen(first_line));
    if (rest) parse_script(rest, parsed ? line.words : (char *[]){NULL});
    if (parsed) dot_line_deinit(&line);
    free(text);
    return 0;
}
